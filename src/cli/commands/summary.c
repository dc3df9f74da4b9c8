#include "analyze/summary.h"
#include "analyze/owners.h"
#include "analyze/per_test/per_test.h"
#include "cli/command.h"
#include "cli/steps/comparison.h"
#include "cli/steps/gaps.h"
#include "cli/steps/gates.h"
#include "cli/steps/join.h"

static bool add_functions(Run *run, const Dataset *dataset, bool fold, Tables *tables) {
    ProfileJoin join = {0};
    bool ok = join_dataset(run, dataset, &join);
    if (ok)
        VECTOR_PUSH(tables, summary_functions(&dataset->coverage, fold,
                                              style_is_for_people(run_table_style(run, 0)), &join,
                                              run->notices, run->workers));
    profile_join_free(&join);
    return ok;
}

static void add_tests(const Coverage *coverage, bool fold, bool for_people, Tables *tables) {
    TestResults results = tests_measure(coverage, fold);
    VECTOR_PUSH(tables, tests_table(&results));
    VECTOR_PUSH(tables, tests_unique_table(&results));
    if (!for_people || results.branches_only_count > 0)
        VECTOR_PUSH(tables, tests_branches_table(&results));
    tests_free(&results);
}

static bool add_owners(Run *run, const Coverage *coverage, Table (*make)(const Blame *),
                       Tables *tables) {
    Blame blame;
    bool ok = blame_compute(run, coverage, &blame);
    if (ok)
        VECTOR_PUSH(tables, make(&blame));
    blame_free(&blame);
    return ok;
}

static bool add_breakdown(Run *run, const Dataset *dataset, bool fold, Tables *tables) {
    if (option_is(run->arguments, OPT_BY, "author"))
        return add_owners(run, &dataset->coverage, authors_table, tables);
    if (option_is(run->arguments, OPT_BY, "age"))
        return add_owners(run, &dataset->coverage, ages_table, tables);
    if (option_is(run->arguments, OPT_BY, "function"))
        return add_functions(run, dataset, fold, tables);
    if (option_is(run->arguments, OPT_BY, "test"))
        add_tests(&dataset->coverage, fold, style_is_for_people(run_table_style(run, 0)), tables);
    else if (option_is(run->arguments, OPT_BY, "directory"))
        VECTOR_PUSH(tables, summary_directories(&dataset->coverage, fold));
    else
        VECTOR_PUSH(tables, summary_files(&dataset->coverage, fold));
    return true;
}

static void add_change(const Change *change, TableStyle style, Tables *tables) {
    VECTOR_PUSH(tables, change_table(change));
    VECTOR_PUSH(tables, change_files_table(change));
    if (change->has_patch)
        VECTOR_PUSH(tables, change_patch_table(change));
    if (change->unmeasured.count > 0 || !style_is_for_people(style))
        VECTOR_PUSH(tables, change_unmeasured_table(change));
}

static bool print_summary(Run *run, const Dataset *dataset, const Change *change) {
    TableStyle style = run_table_style(run, 0);
    bool fold = option_given(run->arguments, OPT_FOLD_INSTANCES);
    Tables tables = {0};
    /* Whoever gives a change asks about it, and wants every file too only if they say so. */
    bool breakdown = (!change && !dataset->steady) || option_given(run->arguments, OPT_BY) ||
                     style.format == TABLE_JSON;
    bool by_change = option_is(run->arguments, OPT_BY, "change");
    bool ok = !breakdown || by_change || add_breakdown(run, dataset, fold, &tables);
    if (change && by_change)
        VECTOR_PUSH(&tables, change_regressions_table(change));
    if (change)
        add_change(change, style, &tables);
    if (change && !by_change && style.format == TABLE_JSON)
        VECTOR_PUSH(&tables, change_regressions_table(change));
    Unsteady unsteady = {0};
    unsteady_compute(run, dataset, &unsteady);
    if (dataset->steady && !style_is_for_people(style))
        VECTOR_PUSH(&tables, unsteady_table(&unsteady));
    if (dataset->steady)
        VECTOR_PUSH(&tables, unsteady_causes_table(&unsteady));
    VECTOR_PUSH(&tables, summary_total(&dataset->coverage, fold));
    ok = ok && run_print_tables(run, tables.items, tables.count, style);
    tables_free(&tables);
    unsteady_free(&unsteady);
    return ok;
}

static Status run_summary(Run *run) {
    Status usage = comparison_check_usage(run);
    if (usage != STATUS_DONE)
        return usage;
    LoadPlan plan = load_plan(run);
    plan.read.graphs = plan.runs || option_is(run->arguments, OPT_BY, "function");
    if (option_is(run->arguments, OPT_BY, "test"))
        plan.tests = TESTS_HITS;
    Dataset dataset = {0};
    Comparison comparison = {0};
    bool ok = load_operands(run, &plan, &dataset) && load_require_coverage(run, &dataset) &&
              comparison_load(run, &plan, &dataset, &comparison) &&
              print_summary(run, &dataset, comparison.change);
    if (ok)
        gates_check(run, &dataset.coverage, comparison.change);
    comparison_free(&comparison);
    dataset_free(&dataset);
    return ok ? STATUS_DONE : STATUS_FAILED;
}

const Command summary_command = {
    .name = "summary",
    .bit = IN_SUMMARY,
    .operands = "INPUT...",
    .least_operands = 1,
    .summary = "print hit, found and percent, of the whole project or of a change",
    .example = "covlap summary build/ --since origin/main... --fail-under-patch 80",
    .formats = TABLE_FORMATS,
    .run = run_summary,
};
