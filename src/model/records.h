/* The coverage points of one source file. */
#ifndef COVLAP_MODEL_RECORDS_H
#define COVLAP_MODEL_RECORDS_H

#include "base/name.h"
#include "base/number.h"
#include "base/search.h"
#include "base/vector.h"
#include "model/flow_graph.h"

/* Key: line. */
typedef struct {
    uint64_t count;
    uint32_t line;
    uint32_t checksum; /* of the line's text, to notice inputs from different sources; 0: none */
} LineCount;

/* Key: symbol. Where inputs disagree, the lowest known start and the highest end stay. */
typedef struct {
    const Name *symbol; /* as the input spells it, so usually mangled */
    uint64_t hits;
    uint32_t line, end_line; /* 0: unknown */
    FlowGraph *graph;        /* owned; NULL unless graphs were asked for and the input has them */
} FunctionCount;

enum {
    BRANCH_EVALUATED = 1, /* the decision was reached; without it a tracefile says "-" */
    BRANCH_EXCEPTION = 2,
    BRANCH_FALLTHROUGH = 4,
    BRANCH_UNREACHABLE = 8,       /* lcov's U: kept, but in neither total */
    BRANCH_BESIDE_EXCEPTION = 16, /* the normal return of a call whose other arms all throw */
    BRANCH_ANONYMOUS = 32, /* from a ratio "k of n": arms 0 to k-1 stand for the taken ones */
    BRANCH_FROM_GRAPH = 64,
    BRANCH_AFTER_THROW = 128, /* of a decision that only an exception reaches */
    BRANCH_IF_TRUE = 256,     /* LLVM says which side an arm is */
    BRANCH_IF_FALSE = 512,
    BRANCH_TAGGED_F = 1024, /* a tracefile said "f", as only lcov 2.5 and later do */
    BRANCH_IN_MACRO = 2048, /* LLVM says that its condition lies in the macro used at its column */
    BRANCH_FOR_EXCEPTIONS = BRANCH_EXCEPTION | BRANCH_BESIDE_EXCEPTION | BRANCH_AFTER_THROW,
};

/* One arm. Key: line, block, label, id. Flags merge by OR. */
typedef struct {
    uint64_t taken;
    const Name *label; /* a text id, never empty, and then `id` is 0; usually NULL */
    uint32_t line, block, id;
    uint32_t target_line; /* where it leads in this file; 0: unknown. The lowest stays */
    uint32_t flags;
    /* Of its condition, or of the macro that holds that; 0: unknown. In a Fragment, an arm with a
     * column has positioned_block for its block, and 0 (true) or 1 for its id. */
    uint32_t column;
} BranchCount;

/* `ordinal` tells apart the conditions of one use of a macro. */
static inline uint32_t positioned_block(uint32_t column, uint32_t ordinal) {
    return LESSER(column, 0xfffffU) << 12 | LESSER(ordinal, 0xfffU);
}

/* A stretch of text with one count, as LLVM records them. Key: both ends; the end is exclusive. */
typedef struct {
    uint64_t count;
    uint32_t line, column, end_line, end_column;
} RegionCount;

/* One outcome of one term of a decision (MC/DC). Key: line, terms, decision, term, sense. */
typedef struct {
    uint64_t count;
    const Name *expression; /* may be NULL; the lowest stays */
    uint32_t line;
    uint32_t terms;    /* how many the decision has */
    uint32_t decision; /* tells apart decisions of one size on one line */
    uint32_t term;
    bool sense;
    bool unreachable; /* kept, but in neither total */
} ConditionCount;

typedef VECTOR(LineCount) LineCounts;
typedef VECTOR(FunctionCount) FunctionCounts;
typedef VECTOR(BranchCount) BranchCounts;
typedef VECTOR(ConditionCount) ConditionCounts;
typedef VECTOR(RegionCount) RegionCounts;

/* In a Fragment, records come in any order and a repeated key adds. In a Coverage, keys are unique
 * and in order, except that functions are ordered by line and then symbol. */
typedef struct {
    LineCounts lines;
    FunctionCounts functions;
    BranchCounts branches;
    ConditionCounts conditions;
    RegionCounts regions;
} Records;

/* One that holds another comes first. */
static inline int region_order(const RegionCount *a, const RegionCount *b) {
    if (a->line != b->line)
        return ORDER_OF(a->line, b->line);
    if (a->column != b->column)
        return ORDER_OF(a->column, b->column);
    return a->end_line != b->end_line ? ORDER_OF(b->end_line, a->end_line)
                                      : ORDER_OF(b->end_column, a->end_column);
}

/* The order of keys. Numbered arms come before labelled ones. */
static inline int branch_order(const BranchCount *a, const BranchCount *b) {
    if (a->line != b->line)
        return ORDER_OF(a->line, b->line);
    if (a->block != b->block)
        return ORDER_OF(a->block, b->block);
    return a->label == b->label ? ORDER_OF(a->id, b->id) : name_compare(a->label, b->label);
}

static inline int condition_order(const ConditionCount *a, const ConditionCount *b) {
    if (a->line != b->line)
        return ORDER_OF(a->line, b->line);
    if (a->terms != b->terms)
        return ORDER_OF(a->terms, b->terms);
    if (a->decision != b->decision)
        return ORDER_OF(a->decision, b->decision);
    return a->term != b->term ? ORDER_OF(a->term, b->term) : ORDER_OF(b->sense, a->sense);
}

/* Of two line numbers, where 0 means unknown. */
static inline uint32_t lowest_known(uint32_t a, uint32_t b) {
    return a == 0 || (b != 0 && b < a) ? b : a;
}

static inline void branch_add(BranchCount *sum, const BranchCount *part) {
    sum->taken = saturating_add(sum->taken, part->taken);
    sum->target_line = lowest_known(sum->target_line, part->target_line);
    sum->flags |= part->flags;
    sum->column = GREATER(sum->column, part->column);
}

bool records_empty(const Records *records);
/* Both free the graphs. Clearing keeps the arrays for reuse. */
void records_clear(Records *records);
void records_free(Records *records);

static inline size_t first_from(const void *items, size_t count, size_t item_size,
                                size_t line_offset, uint32_t line) {
    LOWER_BOUND(low, count,
                *(const uint32_t *)((const char *)items + low * item_size + line_offset) < line);
    return low;
}

/* For any vector in order of its items' `line`. */
#define FIRST_FROM(Item, v, wanted)                                                                \
    first_from((v)->items, (v)->count, sizeof(Item), offsetof(Item, line), wanted)

/* On ordered records: the index of the first one at or after `line`, which may be the count. */
size_t lines_from(const LineCounts *lines, uint32_t line);
size_t functions_from(const FunctionCounts *functions, uint32_t line);
size_t branches_from(const BranchCounts *branches, uint32_t line);
size_t regions_from(const RegionCounts *regions, uint32_t line);
size_t conditions_from(const ConditionCounts *conditions, uint32_t line);

/* lines_from, for a caller whose next line is nearly always within a few records of its last. */
static inline size_t lines_from_near(const LineCounts *lines, size_t last, uint32_t line) {
    enum { MAX_STEPS = 8 };
    for (size_t at = LESSER(last, lines->count), step = 0; step < MAX_STEPS; step++)
        if (at < lines->count && lines->items[at].line < line)
            at++;
        else if (at > 0 && lines->items[at - 1].line >= line)
            at--;
        else
            return at;
    return lines_from(lines, line);
}

/* Symbols and graphs lie all over memory. This starts to fetch what a function's row reads. */
PREFETCHER function_prefetch(const FunctionCount *function) {
    name_prefetch(function->symbol);
    if (function->graph)
        __builtin_prefetch(&function->graph->complexity);
}

/* For a loop over the functions that is now `at` one: the graphs ahead, and then their arrays. */
PREFETCHER graphs_prefetch(const FunctionCounts *functions, const FunctionCount *at) {
    enum { AHEAD = 4 };
    if (functions->items + functions->count - at <= 2 * AHEAD)
        return;
    const FlowGraph *far = at[2 * AHEAD].graph, *near = at[AHEAD].graph;
    if (far) {
        __builtin_prefetch(far);
        __builtin_prefetch(far->counts);
    }
    if (near) {
        __builtin_prefetch(near->files);
        __builtin_prefetch(near->blocks);
        __builtin_prefetch(near->lines);
    }
}

/* The ordered arms that share a line and a block. */
typedef struct {
    const BranchCount *arms;
    size_t count, exceptions;
} ArmGroup;

/* The group that starts at index `first`. */
ArmGroup arm_group_at(const BranchCounts *branches, size_t first);
/* Whether an arm is there only because of exceptions, and so is no part of a real decision. */
bool arm_goes_with_exceptions(ArmGroup group, size_t index);

/* The last line of the function at `index`: as recorded, or else by where the next one starts that
 * is no lambda inside it. */
uint32_t function_last_line(const Records *records, size_t index);

/* The first instance of the innermost function that holds the line; NULL if there is none. */
const FunctionCount *function_around(const Records *records, uint32_t line);

/* On ordered records: NULL if there is none. */
const LineCount *line_find(const LineCounts *lines, uint32_t line);
const BranchCount *branch_find(const BranchCounts *branches, uint32_t line, uint32_t block,
                               uint32_t id);

/* Comments in covlap's own tracefiles. docs/exports.md describes them. */
#define TRACEFILE_FALLTHROUGH "#fallthrough:"
#define TRACEFILE_END_LINE "#end:"
#define TRACEFILE_INCOMPLETE "#incomplete"

#define COVERAGE_JSON_FORMAT "covlap-coverage"
/* What the writer and the reader of covlap's own JSON agree on. docs/exports.md describes it. */
enum { COVERAGE_JSON_VERSION = 1 };

typedef struct {
    const char *name;
    uint32_t bit;
} BranchFlagName;

enum { BRANCH_FLAG_COUNT = 12 };
extern const BranchFlagName branch_flag_names[BRANCH_FLAG_COUNT];

#endif
