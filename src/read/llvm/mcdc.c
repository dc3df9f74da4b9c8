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

typedef VECTOR(const MappedRegion *) RegionList;

/* Whether these are a whole decision's terms: each number once, and each but the first led to. */
static bool form_decision(const MappedRegion *const *terms, uint32_t count) {
    uint64_t present = 0, reached = 1;
    for (uint32_t i = 0; i < count; i++) {
        const MappedRegion *term = terms[i];
        if (term->id == 0 || term->id > count || term->next[0] > count || term->next[1] > count)
            return false;
        present |= UINT64_C(1) << (term->id - 1);
        for (size_t side = 0; side < 2; side++)
            reached |= term->next[side] ? UINT64_C(1) << (term->next[side] - 1) : 0;
    }
    return present == reached && present == UINT64_MAX >> (MAX_TERMS - count);
}

static void add_term(Decision *decision, const MappedRegion *term) {
    uint32_t number = term->id - 1;
    decision->terms[number] = term;
    size_t at = number == 0 ? 0 : decision->count;
    memmove(decision->listed + at + 1, decision->listed + at,
            (decision->count++ - at) * sizeof(uint32_t));
    decision->listed[at] = number;
}

/* All that a macro's argument holds shares one position. But the terms of one decision follow each
 * other, once those of the decisions inside it have been taken from `free_terms`. */
static void take_terms(Decision *decision, RegionList *free_terms, const LlvmRegion *const *uses) {
    uint32_t count = decision->region->terms;
    RegionList inside = {0};
    VECTOR_EACH (const MappedRegion *const, term, free_terms)
        if (lies_in(&decision->region->region, &(*term)->region, uses))
            VECTOR_PUSH(&inside, *term);
    size_t first = 0, kept = 0;
    while (first + count <= inside.count && !form_decision(inside.items + first, count))
        first++;
    VECTOR_EACH (const MappedRegion *const, term, free_terms)
        if (first + count <= inside.count && decision->count < count &&
            *term == inside.items[first + decision->count])
            add_term(decision, *term);
        else
            free_terms->items[kept++] = *term;
    free_terms->count = kept;
    VECTOR_FREE(&inside);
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

typedef struct {
    const MappedRegion *region;
    size_t depth; /* how many decisions it lies in, itself and those at its position included */
} Nesting;

static int innermost_first(const void *left, const void *right) {
    const Nesting *a = left, *b = right;
    return a->depth != b->depth ? ORDER_OF(b->depth, a->depth) : ORDER_OF(a->region, b->region);
}

void mapping_add_decisions(const Mapping *mapping, const Counts *counts, bool vectors_by_value,
                           LlvmFunction *function) {
    const LlvmRegion **uses = allocate_zeroed(mapping->paths.count, sizeof *uses);
    VECTOR(Nesting) decisions = {0};
    RegionList terms = {0};
    VECTOR_EACH (const MappedRegion, mapped, &mapping->regions)
        if (mapped->region.kind == LLVM_EXPANSION)
            uses[mapped->region.expanded_file] = &mapped->region;
        else if (mapped->region.kind == LLVM_TERM)
            VECTOR_PUSH(&terms, mapped);
        else if (mapped->region.kind == LLVM_DECISION && mapped->terms - 1 < MAX_TERMS)
            VECTOR_PUSH(&decisions, (Nesting){mapped, 0});
    VECTOR_EACH (Nesting, inner, &decisions)
        VECTOR_EACH (const Nesting, outer, &decisions)
            inner->depth += lies_in(&outer->region->region, &inner->region->region, uses);
    VECTOR_SORT(&decisions, innermost_first);
    VECTOR_EACH (const Nesting, nesting, &decisions) {
        Decision decision = {
            .region = nesting->region, .counts = counts, .by_value = vectors_by_value};
        take_terms(&decision, &terms, uses);
        settle(&decision, function);
    }
    VECTOR_FREE(&decisions);
    VECTOR_FREE(&terms);
    free(uses);
}
