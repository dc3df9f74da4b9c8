/* A decision's terms form a graph without cycles, and each path through it is a test vector with a
 * bit in the function's bitmap. LLVM 18 numbers a vector by its terms' values. Later versions
 * number the paths: each edge adds an offset, and the exits with the most paths come first. */
#include "base/limits.h"
#include "base/number.h"
#include "read/llvm/mapping.h"

enum { MAX_TERMS = 64, MAX_PATHS = 1 << 20, MAX_VECTORS = 4096 };

typedef struct {
    uint64_t evaluated, values; /* a bit for each term */
    bool outcome;
} TestVector;

typedef struct {
    const MappedRegion *region;
    const MappedRegion *terms[MAX_TERMS]; /* by number */
    uint32_t listed[MAX_TERMS], count;    /* their numbers, as llvm-cov lists them */
    uint64_t offsets[MAX_TERMS][2], path_count;
    const Counts *counts;
    bool by_value;
    VECTOR(TestVector) executed;
} Decision;

static bool holds(const LlvmRegion *outer, const LlvmRegion *inner) {
    return outer->file == inner->file &&
           map_pair(outer->line, outer->column) <= map_pair(inner->line, inner->column) &&
           map_pair(inner->end_line, inner->end_column) <=
               map_pair(outer->end_line, outer->end_column);
}

/* `uses` has the region that expands each file, if any. */
static bool lies_in(const LlvmRegion *decision, const LlvmRegion *term,
                    const LlvmRegion *const *uses) {
    for (int depth = 0; term && term->file != decision->file && depth < LIMIT_NESTING; depth++)
        term = uses[term->file];
    return term && holds(decision, term);
}

/* A term belongs to the innermost decision around it. */
static const MappedRegion *owner_of(const MappedRegion *term, const MappedRegion *const *decisions,
                                    size_t count, const LlvmRegion *const *uses) {
    const MappedRegion *owner = NULL;
    for (size_t i = 0; i < count; i++)
        if (lies_in(&decisions[i]->region, &term->region, uses) &&
            (!owner || lies_in(&owner->region, &decisions[i]->region, uses)))
            owner = decisions[i];
    return owner;
}

static void add_term(Decision *decision, const MappedRegion *term) {
    uint32_t number = term->id - 1;
    if (number >= LESSER(decision->region->terms, MAX_TERMS) || decision->terms[number])
        return;
    decision->terms[number] = term;
    size_t at = number == 0 ? 0 : decision->count;
    memmove(decision->listed + at + 1, decision->listed + at,
            (decision->count++ - at) * sizeof(uint32_t));
    decision->listed[at] = number;
}

typedef struct {
    uint64_t width;
    uint32_t order, term, value;
} Exit;

static int compare_exits(const void *left, const void *right) {
    const Exit *a = left, *b = right;
    return a->width != b->width ? ORDER_OF(b->width, a->width) : ORDER_OF(a->order, b->order);
}

/* False unless the terms form such a graph, with few enough paths to walk. */
static bool number_paths(Decision *decision) {
    uint32_t entries[MAX_TERMS] = {0}, queue[MAX_TERMS] = {0}, queued = 1, exit_count = 0;
    uint64_t widths[MAX_TERMS] = {1};
    Exit exits[2 * MAX_TERMS];
    for (uint32_t i = 0; i < 2 * decision->count; i++) {
        uint32_t next = decision->terms[i / 2]->next[i % 2];
        if (next == 1 || next > decision->count)
            return false;
        if (next != 0)
            entries[next - 1]++;
    }
    for (uint32_t i = 0; i < 2 * queued; i++) {
        uint32_t term = queue[i / 2], value = i % 2, next = decision->terms[term]->next[value];
        if (next-- == 0) {
            exits[exit_count] = (Exit){widths[term], exit_count, term, value};
            exit_count++;
            continue;
        }
        decision->offsets[term][value] = widths[next];
        widths[next] = LESSER(widths[next] + widths[term], MAX_PATHS);
        if (--entries[next] == 0)
            queue[queued++] = next;
    }
    qsort(exits, exit_count, sizeof *exits, compare_exits);
    for (uint32_t i = 0; i < exit_count; decision->path_count += exits[i++].width)
        decision->offsets[exits[i].term][exits[i].value] = decision->path_count;
    return queued == decision->count && decision->path_count < MAX_PATHS;
}

static void walk(Decision *decision, uint32_t term, TestVector vector, uint64_t path) {
    vector.evaluated |= UINT64_C(1) << term;
    for (uint64_t value = 0; value < 2; value++) {
        vector.values |= value << term;
        vector.outcome = value;
        uint64_t onward = path + decision->offsets[term][value],
                 start = decision->region->bitmap_index;
        uint64_t bit =
            decision->by_value ? start * 8 + vector.values : start - decision->path_count + onward;
        if (decision->terms[term]->next[value] != 0)
            walk(decision, decision->terms[term]->next[value] - 1, vector, onward);
        else if (bit / 8 < decision->counts->bitmap_size &&
                 decision->counts->bitmap[bit / 8] >> bit % 8 & 1 &&
                 decision->executed.count < MAX_VECTORS)
            VECTOR_PUSH(&decision->executed, vector);
    }
}

static uint64_t independent_terms(const Decision *decision) {
    uint64_t shown = 0;
    VECTOR_EACH (const TestVector, a, &decision->executed)
        for (const TestVector *b = decision->executed.items; b < a; b++) {
            uint64_t differing = (a->values ^ b->values) & a->evaluated & b->evaluated;
            shown |= a->outcome != b->outcome && (differing & (differing - 1)) == 0 ? differing : 0;
        }
    return shown;
}

static void settle(Decision *decision, LlvmFunction *function) {
    if (decision->count == 0 || decision->count != decision->region->terms)
        return;
    if (decision->counts->bitmap_size > 0 && number_paths(decision))
        walk(decision, 0, (TestVector){0}, 0);
    uint64_t shown = independent_terms(decision);
    bool covered[MAX_TERMS];
    uint64_t constants = 0;
    for (uint32_t i = 0; i < decision->count; i++) {
        const MappedRegion *term = decision->terms[decision->listed[i]];
        covered[i] = shown >> decision->listed[i] & 1;
        constants |= (uint64_t)(!term->has_true || !term->has_false) << i;
    }
    llvm_function_add_decision(function, &decision->region->region, covered, decision->count,
                               constants);
    VECTOR_FREE(&decision->executed);
}

void mapping_add_decisions(const Mapping *mapping, const Counts *counts, bool vectors_by_value,
                           LlvmFunction *function) {
    const LlvmRegion **uses = allocate_zeroed(mapping->paths.count, sizeof *uses);
    const MappedRegion **owners = allocate_zeroed(mapping->regions.count, sizeof *owners);
    const MappedRegion *regions = mapping->regions.items;
    VECTOR(const MappedRegion *) decisions = {0};
    VECTOR_EACH (const MappedRegion, mapped, &mapping->regions)
        if (mapped->region.kind == LLVM_EXPANSION)
            uses[mapped->region.expanded_file] = &mapped->region;
        else if (mapped->region.kind == LLVM_DECISION)
            VECTOR_PUSH(&decisions, mapped);
    for (size_t i = 0; i < mapping->regions.count; i++)
        if (regions[i].region.kind == LLVM_TERM)
            owners[i] = owner_of(&regions[i], decisions.items, decisions.count, uses);
    for (size_t k = 0; k < decisions.count; k++) {
        Decision decision = {
            .region = decisions.items[k], .counts = counts, .by_value = vectors_by_value};
        for (size_t i = 0; i < mapping->regions.count; i++)
            if (owners[i] == decision.region)
                add_term(&decision, &regions[i]);
        settle(&decision, function);
    }
    VECTOR_FREE(&decisions);
    free(owners);
    free(uses);
}
