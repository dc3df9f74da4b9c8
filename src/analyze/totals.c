#include "analyze/totals.h"

const char *metric_name(Metric metric) {
    static const char *const names[] = {"lines", "functions", "branches", "conditions", "regions"};
    return names[metric];
}

static void count(Tally *tally, bool hit) {
    tally->found++;
    tally->hit += hit;
}

static Tally tally_functions(const FunctionCounts *functions, bool fold_instances) {
    Tally tally = {0};
    bool hit = false;
    for (size_t i = 0; i < functions->count; i++) {
        const FunctionCount *function = &functions->items[i];
        hit |= function->hits > 0;
        if (fold_instances && function->line != 0 && i + 1 < functions->count &&
            function[1].line == function->line)
            continue;
        count(&tally, hit);
        hit = false;
    }
    return tally;
}

static void count_if(Tally *tally, bool counts, bool hit) {
    tally->found += counts;
    tally->hit += counts & hit;
}

static Tally tally_decisions_by_group(const BranchCounts *arms, size_t first, size_t end) {
    Tally tally = {0};
    while (first < end) {
        ArmGroup group = arm_group_at(arms, first);
        for (size_t i = 0; i < group.count; i++)
            count_if(&tally,
                     !(group.arms[i].flags & BRANCH_UNREACHABLE) &&
                         !arm_goes_with_exceptions(group, i),
                     group.arms[i].taken > 0);
        first += group.count;
    }
    return tally;
}

static void count_arms(Totals *totals, const BranchCounts *arms, size_t first, uint32_t last) {
    Tally all = {0}, exceptions = {0}, decisions = {0};
    uint32_t in_any = 0, in_all = UINT32_MAX;
    size_t end = first;
    for (; end < arms->count && arms->items[end].line <= last; end++) {
        uint32_t flags = arms->items[end].flags;
        bool hit = arms->items[end].taken > 0;
        count_if(&all, !(flags & BRANCH_UNREACHABLE), hit);
        count_if(&exceptions, (flags & (BRANCH_UNREACHABLE | BRANCH_EXCEPTION)) == BRANCH_EXCEPTION,
                 hit);
        count_if(&decisions, !(flags & (BRANCH_UNREACHABLE | BRANCH_FOR_EXCEPTIONS)), hit);
        in_any |= flags;
        in_all &= flags;
    }
    bool flags_say_all = !(in_any & BRANCH_EXCEPTION) || in_all & BRANCH_FROM_GRAPH;
    totals->of[METRIC_BRANCHES] = all;
    totals->exception_branches = exceptions;
    totals->decisions = flags_say_all ? decisions : tally_decisions_by_group(arms, first, end);
}

Totals totals_of_range(const Records *records, uint32_t first, uint32_t last) {
    Totals totals = {0};
    const LineCounts *lines = &records->lines;
    for (size_t i = lines_from(lines, first); i < lines->count && lines->items[i].line <= last; i++)
        count(&totals.of[METRIC_LINES], lines->items[i].count > 0);
    count_arms(&totals, &records->branches, branches_from(&records->branches, first), last);
    const ConditionCounts *outcomes = &records->conditions;
    for (size_t i = conditions_from(outcomes, first);
         i < outcomes->count && outcomes->items[i].line <= last; i++)
        if (!outcomes->items[i].unreachable)
            count(&totals.of[METRIC_CONDITIONS], outcomes->items[i].count > 0);
    const RegionCounts *regions = &records->regions;
    for (size_t i = regions_from(regions, first);
         i < regions->count && regions->items[i].line <= last; i++)
        count(&totals.of[METRIC_REGIONS], regions->items[i].count > 0);
    return totals;
}

Totals totals_of_records(const Records *records, bool fold_instances) {
    Totals totals = totals_of_range(records, 0, UINT32_MAX);
    totals.of[METRIC_FUNCTIONS] = tally_functions(&records->functions, fold_instances);
    return totals;
}

Totals totals_of_coverage(const Coverage *coverage, bool fold_instances) {
    Totals sum = {0};
    VECTOR_EACH (const FileCoverage, file, &coverage->files) {
        Totals totals = totals_of_records(&file->records, fold_instances);
        totals_add(&sum, &totals);
    }
    return sum;
}

Tally tally_line_branches(const BranchCounts *branches, uint32_t line, size_t *next) {
    Tally tally = {0};
    for (; *next < branches->count && branches->items[*next].line <= line; ++*next) {
        const BranchCount *arm = &branches->items[*next];
        if (arm->line == line && !(arm->flags & BRANCH_UNREACHABLE)) {
            tally.found++;
            tally.hit += arm->taken > 0;
        }
    }
    return tally;
}

void tally_add(Tally *sum, Tally part) {
    sum->hit += part.hit;
    sum->found += part.found;
}

void totals_add(Totals *sum, const Totals *part) {
    for (size_t i = 0; i < METRIC_COUNT; i++)
        tally_add(&sum->of[i], part->of[i]);
    tally_add(&sum->exception_branches, part->exception_branches);
    tally_add(&sum->decisions, part->decisions);
}

void totals_add_columns(Table *table, Metric first, Metric last) {
#define TALLY_COLUMNS(metric, heading, is_optional)                                                \
    {.name = metric "_hit",                                                                        \
     .title = "Hit",                                                                               \
     .style = COLUMN_COUNT,                                                                        \
     .shown_with = metric "_percent"},                                                             \
        {.name = metric "_found",                                                                  \
         .title = (heading),                                                                       \
         .style = COLUMN_COUNT,                                                                    \
         .shown_with = metric "_percent"},                                                         \
    {                                                                                              \
        .name = metric "_percent", .title = "%", .style = COLUMN_RATE, .decimals = 1,              \
        .optional = (is_optional)                                                                  \
    }
    static const Column columns[] = {
        TALLY_COLUMNS("lines", "Lines", false),
        TALLY_COLUMNS("functions", "Functions", true),
        TALLY_COLUMNS("branches", "Branches", true),
        TALLY_COLUMNS("conditions", "Conditions", true),
        TALLY_COLUMNS("regions", "Regions", true),
    };
#undef TALLY_COLUMNS
    size_t each = COUNT_OF(columns) / METRIC_COUNT;
    table_add_columns(table, columns + each * first, each * (last - first + 1));
}

void totals_add_cells(Table *table, const Totals *totals, Metric first, Metric last) {
    for (size_t i = first; i <= last; i++) {
        table_add_count(table, totals->of[i].hit);
        table_add_count(table, totals->of[i].found);
        table_add_percent(table, totals->of[i].hit, totals->of[i].found);
    }
}
