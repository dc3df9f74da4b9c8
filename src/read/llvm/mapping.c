/* A mapping is LEB128 numbers: its files, its expressions, and for each file its regions. A counter
 * has a tag in its low two bits: zero, a counter's index, or an expression to subtract or add. */
#include "read/llvm/mapping.h"

#include "base/bytes.h"
#include "base/limits.h"

enum { TAG_ZERO, TAG_COUNTER, TAG_SUBTRACT, TAG_ADD, TAG_BITS = 2, TAG_MASK = 3, EXPANDS = 4 };
enum { UNSEEN, OPEN, KNOWN };
#define GAP_BIT (UINT64_C(1) << 31)

typedef struct {
    Mapping *mapping;
    const Counts *counts;
    Bytes bytes;
} Decoder;

/* Of anything but an expression that is yet to be worked out. */
static uint64_t known_value(const Decoder *decoder, uint64_t counter) {
    uint64_t index = counter >> TAG_BITS;
    if ((counter & TAG_MASK) == TAG_ZERO)
        return 0;
    if ((counter & TAG_MASK) == TAG_COUNTER)
        return index < decoder->counts->counter_count ? decoder->counts->counters[index] : 0;
    return decoder->mapping->expressions.items[index].value;
}

/* NULL if the counter needs no more work. */
static Expression *unsettled(Decoder *decoder, uint64_t counter) {
    if ((counter & TAG_MASK) < TAG_SUBTRACT)
        return NULL;
    Expression *expression = &decoder->mapping->expressions.items[counter >> TAG_BITS];
    return expression->state == KNOWN ? NULL : expression;
}

static uint64_t checked(Decoder *decoder, uint64_t counter) {
    decoder->bytes.overrun |= (counter & TAG_MASK) >= TAG_SUBTRACT &&
                              counter >> TAG_BITS >= decoder->mapping->expressions.count;
    return decoder->bytes.overrun ? 0 : counter;
}

/* Without recursion, since a long switch makes a chain as long. */
static uint64_t value_of(Decoder *decoder, uint64_t counter) {
    Mapping *mapping = decoder->mapping;
    counter = checked(decoder, counter);
    if (decoder->counts->counter_count == 0)
        return 0;
    mapping->pending.count = 0;
    if (unsettled(decoder, counter))
        VECTOR_PUSH(&mapping->pending, counter);
    while (mapping->pending.count > 0 && !decoder->bytes.overrun) {
        uint64_t top = VECTOR_LAST(&mapping->pending);
        Expression *expression = &mapping->expressions.items[top >> TAG_BITS];
        const uint64_t *operands = expression->operands;
        expression->state = OPEN;
        size_t side = unsettled(decoder, operands[0]) ? 0 : 1;
        const Expression *waiting = unsettled(decoder, operands[side]);
        if (waiting) {
            decoder->bytes.overrun |= waiting->state == OPEN; /* it depends on itself */
            VECTOR_PUSH(&mapping->pending, operands[side]);
            continue;
        }
        uint64_t left = known_value(decoder, operands[0]),
                 right = known_value(decoder, operands[1]);
        expression->value = (top & TAG_MASK) == TAG_ADD ? left + right : left - right;
        expression->state = KNOWN;
        mapping->pending.count--;
    }
    return known_value(decoder, counter);
}

static uint32_t take_u32(Decoder *decoder) {
    uint64_t value = bytes_leb(&decoder->bytes);
    decoder->bytes.overrun |= value > UINT32_MAX;
    return (uint32_t)value;
}

static void take_kind(Decoder *decoder, MappedRegion *mapped) {
    LlvmRegion *region = &mapped->region;
    uint64_t head = bytes_leb(&decoder->bytes), rest = head >> (TAG_BITS + 1);
    if ((head & TAG_MASK) != TAG_ZERO) {
        region->count = value_of(decoder, head);
    } else if (head & EXPANDS) {
        region->kind = LLVM_EXPANSION;
        region->expanded_file = (uint32_t)rest;
        decoder->bytes.overrun |= rest >= decoder->mapping->paths.count;
    } else {
        decoder->bytes.overrun |= rest > LLVM_TERM || rest == LLVM_EXPANSION;
        region->kind = decoder->bytes.overrun ? LLVM_CODE : (LlvmKind)rest;
    }
    if (region->kind == LLVM_BRANCH || region->kind == LLVM_TERM) {
        uint64_t if_true = bytes_leb(&decoder->bytes), if_false = bytes_leb(&decoder->bytes);
        region->count = value_of(decoder, if_true);
        mapped->false_count = value_of(decoder, if_false);
        mapped->has_true = (if_true & TAG_MASK) != TAG_ZERO;
        mapped->has_false = (if_false & TAG_MASK) != TAG_ZERO;
    }
    if (region->kind == LLVM_TERM) {
        mapped->id = take_u32(decoder);
        mapped->next[true] = take_u32(decoder);
        mapped->next[false] = take_u32(decoder);
    } else if (region->kind == LLVM_DECISION) {
        mapped->bitmap_index = take_u32(decoder);
        mapped->terms = take_u32(decoder);
        decoder->mapping->has_decisions = true;
    }
}

static void take_regions(Decoder *decoder, uint32_t file) {
    uint64_t line = 0;
    for (size_t left = bytes_count(&decoder->bytes); left > 0 && !decoder->bytes.overrun; left--) {
        MappedRegion mapped = {.region.file = file};
        LlvmRegion *region = &mapped.region;
        take_kind(decoder, &mapped);
        line += take_u32(decoder);
        region->column = take_u32(decoder);
        uint64_t end_line = line + take_u32(decoder), end_column = take_u32(decoder);
        decoder->bytes.overrun |= end_line > LIMIT_LINE_NUMBER;
        region->line = (uint32_t)line;
        region->end_line = (uint32_t)end_line;
        region->end_column = (uint32_t)(end_column & ~GAP_BIT);
        region->kind = end_column & GAP_BIT ? LLVM_GAP : region->kind;
        if (region->column == 0 && region->end_column == 0) { /* whole lines */
            region->column = 1;
            region->end_column = UINT32_MAX;
        }
        VECTOR_PUSH(&decoder->mapping->regions, mapped);
    }
}

/* The use of a macro counts as the first region inside it. */
static void count_expansions(Mapping *mapping) {
    VECTOR_EACH (MappedRegion, mapped, &mapping->regions) {
        const LlvmRegion *inner = &mapped->region;
        for (int depth = 0; inner->kind == LLVM_EXPANSION && depth < LIMIT_NESTING; depth++) {
            const uint32_t *first = &mapping->first_regions.items[inner->expanded_file];
            if (first[0] == first[1])
                break;
            inner = &mapping->regions.items[*first].region;
        }
        mapped->region.count = inner->count;
    }
}

bool mapping_decode(Mapping *mapping, const MappedFunction *function, const Counts *counts) {
    Decoder decoder = {mapping, counts, {.rest = function->mapping}};
    mapping->paths.count = mapping->is_system.count = mapping->regions.count =
        mapping->first_regions.count = 0;
    mapping->has_decisions = false;
    for (size_t left = bytes_count(&decoder.bytes); left > 0; left--) {
        uint64_t index = bytes_leb(&decoder.bytes); /* checked when the program was opened */
        VECTOR_PUSH(&mapping->paths, function->files->paths[index]);
        VECTOR_PUSH(&mapping->is_system, function->files->is_system[index]);
    }
    size_t expression_count = bytes_count(&decoder.bytes);
    VECTOR_ZEROED(&mapping->expressions, expression_count);
    VECTOR_EACH (Expression, expression, &mapping->expressions)
        for (size_t side = 0; side < 2; side++)
            expression->operands[side] = checked(&decoder, bytes_leb(&decoder.bytes));
    for (uint32_t file = 0; file <= mapping->paths.count; file++) {
        VECTOR_PUSH(&mapping->first_regions, (uint32_t)mapping->regions.count);
        if (file < mapping->paths.count)
            take_regions(&decoder, file);
    }
    if (!decoder.bytes.overrun && mapping->paths.count > 1)
        count_expansions(mapping);
    return !decoder.bytes.overrun;
}

void mapping_free(Mapping *mapping) {
    VECTOR_FREE(&mapping->paths);
    VECTOR_FREE(&mapping->is_system);
    VECTOR_FREE(&mapping->regions);
    VECTOR_FREE(&mapping->expressions);
    VECTOR_FREE(&mapping->pending);
    VECTOR_FREE(&mapping->first_regions);
}
