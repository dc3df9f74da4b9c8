#include "merge/exclusion.h"

#include "merge/record_sum.h"
#include "model/symbol.h"

static const NoticeKind unreachable_hit = {
    "unreachable-hit", "lines marked LCOV_UNREACHABLE ran; they are excluded all the same",
    "remove the marker, or use LCOV_EXCL_LINE", NOTICE_ODD};

static bool name_matches(const ExclusionRules *rules, const Name *symbol, Buffer *scratch) {
    if (rules->functions == NULL)
        return false;
    scratch->size = 0;
    return regex_matches(rules->functions, name_str(symbol)) ||
           (symbol_demangle(scratch, name_str(symbol), SYMBOL_FULL, rules->notices) &&
            regex_matches(rules->functions, buffer_str(scratch)));
}

/* Clears the symbol of each function that goes with its body, and lists the bodies. A body stays
 * while another function that starts on its line does, as when one instance is excluded. */
static void exclude_bodies(const ExclusionRules *rules, const LineMarks *marks, Records *records,
                           LineRanges *ranges) {
    Buffer scratch = {0};
    bool all_go = true;
    LineRange body = {0};
    for (size_t i = 0; i < records->functions.count; i++) {
        FunctionCount *function = &records->functions.items[i];
        if (name_matches(rules, function->symbol, &scratch) ||
            marks_at(marks, function->line) & EXCLUDE_FUNCTION) {
            uint32_t last = function_last_line(records, i);
            function->symbol = NULL;
            body = (LineRange){function->line, GREATER(body.last, last)};
        } else {
            all_go = false;
        }
        if (i + 1 < records->functions.count && function[1].line == function->line)
            continue;
        if (all_go && body.first != 0)
            VECTOR_PUSH(ranges, body);
        all_go = true;
        body = (LineRange){0};
    }
    buffer_free(&scratch);
}

static int order_ranges(const void *a, const void *b) {
    return ORDER_OF(((const LineRange *)a)->first, ((const LineRange *)b)->first);
}

static void add_marked_lines(LineRanges *ranges, const LineMarks *marks) {
    for (uint32_t line = 1; line < marks->count; line++)
        if (marks->items[line] & EXCLUDE_LINE)
            VECTOR_PUSH(ranges, (LineRange){line, line});
    VECTOR_SORT(ranges, order_ranges);
    size_t kept = 0;
    VECTOR_EACH (const LineRange, range, ranges) {
        LineRange *last = kept > 0 ? &ranges->items[kept - 1] : NULL;
        if (last != NULL && range->first <= last->last + 1)
            last->last = GREATER(last->last, range->last);
        else
            ranges->items[kept++] = *range;
    }
    ranges->count = kept;
}

static void drop_lines(const ExclusionRules *rules, const LineMarks *marks, FileCoverage *file) {
    LineCounts *lines = &file->records.lines;
    size_t kept = 0;
    VECTOR_EACH (const LineCount, line, lines) {
        if (line->count > 0 && marks_at(marks, line->line) & EXCLUDE_UNREACHABLE)
            notices_add(rules->notices, &unreachable_hit, 1, "%s:%u", file->name.data, line->line);
        if (line_ranges_contain(&file->excluded_ranges, line->line))
            VECTOR_PUSH(&file->excluded, *line);
        else
            lines->items[kept++] = *line;
    }
    lines->count = kept;
}

static void drop_functions(const ExclusionRules *rules, FileCoverage *file) {
    FunctionCounts *functions = &file->records.functions;
    size_t kept = 0;
    VECTOR_EACH (const FunctionCount, function, functions) {
        if (function->symbol == NULL || rules->options->no_functions ||
            line_ranges_contain(&file->excluded_ranges, function->line))
            flow_graph_free(function->graph);
        else
            functions->items[kept++] = *function;
    }
    functions->count = kept;
}

static void keep_arms(const ExclusionRules *rules, const LineMarks *marks, ArmGroup group,
                      BranchCounts *kept) {
    const BranchCount *arms = group.arms;
    unsigned mark = marks_at(marks, arms->line);
    if (mark & EXCLUDE_BRANCHES)
        return;
    bool no_exceptions = rules->options->no_exception_branches || mark & EXCLUDE_EXCEPTION_BRANCHES;
    for (size_t i = 0; i < group.count; i++)
        if (!(no_exceptions &&
              (rules->options->keep_lone_arms ? arms[i].flags & BRANCH_EXCEPTION
                                              : arm_goes_with_exceptions(group, i))) &&
            !(mark & EXCLUDE_UNTAKEN_ARMS && arms[i].taken == 0) &&
            !(marks_at(marks, arms[i].target_line) & EXCLUDE_ARMS_INTO))
            VECTOR_PUSH(kept, arms[i]);
}

static void drop_branches(const ExclusionRules *rules, const LineMarks *marks, FileCoverage *file) {
    BranchCounts all = file->records.branches;
    file->records.branches = (BranchCounts){0};
    for (size_t first = 0; first < all.count && !rules->options->no_branches;) {
        ArmGroup group = arm_group_at(&all, first);
        if (!line_ranges_contain(&file->excluded_ranges, group.arms->line))
            keep_arms(rules, marks, group, &file->records.branches);
        first += group.count;
    }
    VECTOR_FREE(&all);
}

static void drop_conditions(const ExclusionRules *rules, const LineMarks *marks,
                            FileCoverage *file) {
    ConditionCounts *conditions = &file->records.conditions;
    size_t kept = 0;
    VECTOR_EACH (const ConditionCount, condition, conditions)
        if (!rules->options->no_conditions &&
            !(marks_at(marks, condition->line) & EXCLUDE_BRANCHES) &&
            !line_ranges_contain(&file->excluded_ranges, condition->line))
            conditions->items[kept++] = *condition;
    conditions->count = kept;
}

/* A region goes with its first line, or if all else that it holds is excluded. */
static void drop_regions(FileCoverage *file) {
    RegionCounts *regions = &file->records.regions;
    const LineRanges *gone = &file->excluded_ranges;
    size_t kept = 0;
    VECTOR_EACH (const RegionCount, region, regions) {
        bool emptied = region->count == 0 && region->end_line > region->line;
        for (uint32_t line = region->line + 1;
             emptied && line < GREATER(region->end_line, region->line + 2); line++)
            emptied = line_ranges_contain(gone, line);
        if (!emptied && !line_ranges_contain(gone, region->line))
            regions->items[kept++] = *region;
    }
    regions->count = kept;
}

void exclusion_apply(const ExclusionRules *rules, const LineMarks *marks, FileCoverage *file) {
    const FilterOptions *options = rules->options;
    if (marks->count == 0 && rules->functions == NULL && !options->no_exception_branches &&
        !options->no_branches && !options->no_functions && !options->no_conditions)
        return;
    exclude_bodies(rules, marks, &file->records, &file->excluded_ranges);
    add_marked_lines(&file->excluded_ranges, marks);
    drop_lines(rules, marks, file);
    drop_regions(file);
    drop_functions(rules, file);
    drop_branches(rules, marks, file);
    drop_conditions(rules, marks, file);
    VECTOR_EACH (TestRecords, test, &file->tests)
        records_keep_shared(&test->records, &file->records);
}
