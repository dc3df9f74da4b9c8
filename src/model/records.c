#include "model/records.h"

#include <stddef.h>

#include "base/search.h"

bool records_empty(const Records *records) {
    return records->lines.count == 0 && records->functions.count == 0 &&
           records->branches.count == 0 && records->conditions.count == 0 &&
           records->regions.count == 0;
}

void records_clear(Records *records) {
    VECTOR_EACH (FunctionCount, function, &records->functions)
        flow_graph_free(function->graph);
    records->lines.count = records->functions.count = 0;
    records->branches.count = records->conditions.count = records->regions.count = 0;
}

void records_free(Records *records) {
    records_clear(records);
    VECTOR_FREE(&records->lines);
    VECTOR_FREE(&records->functions);
    VECTOR_FREE(&records->branches);
    VECTOR_FREE(&records->conditions);
    VECTOR_FREE(&records->regions);
}

size_t lines_from(const LineCounts *lines, uint32_t line) {
    return FIRST_FROM(LineCount, lines, line);
}

size_t functions_from(const FunctionCounts *functions, uint32_t line) {
    return FIRST_FROM(FunctionCount, functions, line);
}

size_t branches_from(const BranchCounts *branches, uint32_t line) {
    return FIRST_FROM(BranchCount, branches, line);
}

size_t regions_from(const RegionCounts *regions, uint32_t line) {
    return FIRST_FROM(RegionCount, regions, line);
}

size_t conditions_from(const ConditionCounts *conditions, uint32_t line) {
    return FIRST_FROM(ConditionCount, conditions, line);
}

ArmGroup arm_group_at(const BranchCounts *branches, size_t first) {
    ArmGroup group = {.arms = &branches->items[first]};
    for (const BranchCount *arm = group.arms;
         arm < branches->items + branches->count && arm->line == group.arms->line &&
         arm->block == group.arms->block;
         arm++) {
        group.count++;
        group.exceptions += (arm->flags & BRANCH_EXCEPTION) != 0;
    }
    return group;
}

/* A tracefile does not say which arms belong to one call: there, the normal return is the only
 * other arm, or the fall-through next to an exception. */
bool arm_goes_with_exceptions(ArmGroup group, size_t index) {
    const BranchCount *arms = group.arms;
    uint32_t flags = arms[index].flags;
    if (flags & BRANCH_FOR_EXCEPTIONS)
        return true;
    if (group.exceptions == 0 || flags & BRANCH_FROM_GRAPH)
        return false;
    if (group.exceptions + 1 == group.count)
        return true;
    if (!(flags & BRANCH_FALLTHROUGH))
        return false;
    if (index + 1 < group.count && arms[index + 1].flags & BRANCH_EXCEPTION)
        return true;
    return index >= 1 && arms[index - 1].flags & BRANCH_EXCEPTION &&
           (index < 2 || (arms[index - 2].flags & (BRANCH_FALLTHROUGH | BRANCH_EXCEPTION)) !=
                             BRANCH_FALLTHROUGH);
}

static bool is_nested(const FunctionCount *function) {
    Str symbol = name_str(function->symbol);
    return str_contains(symbol, STR("_ZZ")) || str_starts_with(symbol, STR("(anonymous_"));
}

/* The code around a lambda goes on at the first line that ran more often than the lambda did. */
static uint32_t lambda_last_line(const Records *records, size_t index, uint32_t limit) {
    const FunctionCounts *all = &records->functions;
    uint32_t last = all->items[index].line;
    uint64_t hits = 0;
    for (size_t i = functions_from(all, last); i < all->count && all->items[i].line == last; i++)
        hits = saturating_add(hits, all->items[i].hits);
    const LineCounts *lines = &records->lines;
    for (size_t i = lines_from(lines, last + 1);
         i < lines->count && lines->items[i].line <= limit && lines->items[i].count <= hits; i++)
        last = lines->items[i].line;
    return last;
}

uint32_t function_last_line(const Records *records, size_t index) {
    const FunctionCount *function = &records->functions.items[index];
    if (function->end_line >= function->line && function->end_line != 0)
        return function->end_line;
    size_t next = functions_from(&records->functions, function->line + 1);
    while (!is_nested(function) && next < records->functions.count &&
           is_nested(&records->functions.items[next]))
        next++;
    uint32_t last = next < records->functions.count ? records->functions.items[next].line - 1
                    : records->lines.count > 0      ? VECTOR_LAST(&records->lines).line
                                                    : 0;
    return is_nested(function) ? lambda_last_line(records, index, last)
                               : GREATER(last, function->line);
}

const LineCount *line_find(const LineCounts *lines, uint32_t line) {
    size_t at = lines_from(lines, line);
    return at < lines->count && lines->items[at].line == line ? &lines->items[at] : NULL;
}

const BranchCount *branch_find(const BranchCounts *branches, uint32_t line, uint32_t block,
                               uint32_t id) {
    BranchCount key = {.line = line, .block = block, .id = id};
    LOWER_BOUND(at, branches->count, branch_order(&branches->items[at], &key) < 0);
    return at < branches->count && branch_order(&branches->items[at], &key) == 0
               ? &branches->items[at]
               : NULL;
}

const FunctionCount *function_around(const Records *records, uint32_t line) {
    enum { MAX_NESTED = 256 };
    const FunctionCounts *all = &records->functions;
    size_t at = functions_from(all, line + 1);
    for (int step = 0; at > 0 && step < MAX_NESTED; step++) {
        const FunctionCount *function = &all->items[at - 1];
        at = functions_from(all, function->line);
        if (function->line != 0 && (function->end_line == 0 || function->end_line >= line))
            return &all->items[at];
    }
    return NULL;
}

const BranchFlagName branch_flag_names[BRANCH_FLAG_COUNT] = {
    {"evaluated", BRANCH_EVALUATED},
    {"exception", BRANCH_EXCEPTION},
    {"fallthrough", BRANCH_FALLTHROUGH},
    {"unreachable", BRANCH_UNREACHABLE},
    {"beside_exception", BRANCH_BESIDE_EXCEPTION},
    {"anonymous", BRANCH_ANONYMOUS},
    {"from_graph", BRANCH_FROM_GRAPH},
    {"after_throw", BRANCH_AFTER_THROW},
    {"if_true", BRANCH_IF_TRUE},
    {"if_false", BRANCH_IF_FALSE},
    {"tagged_f", BRANCH_TAGGED_F},
    {"in_macro", BRANCH_IN_MACRO},
};
