#include "cli/command.h"
#include "cli/load.h"
#include "cli/steps/views.h"

/* People get the values or their summary; programs get both. */
static bool print_view(Run *run, const CounterView *view) {
    TableStyle style = run_table_style(run, 0);
    bool series = option_given(run->arguments, OPT_SERIES), all = style.format == TABLE_JSON;
    Tables tables = {0};
    if (series)
        VECTOR_PUSH(&tables, counter_series_table(view));
    if (!series || all)
        VECTOR_PUSH(&tables, counters_table(view));
    VECTOR_PUSH(&tables, counter_selections_table(view));
    bool selections = all || table_row_count(&VECTOR_LAST(&tables)) > 0;
    bool ok = run_print_tables(run, tables.items, tables.count - !selections, style);
    tables_free(&tables);
    return ok;
}

static bool show_counters(Run *run, const Dataset *dataset) {
    if (!dataset->counters)
        return FAIL(&run->error, "the inputs hold no periodic counters; give an Arm NN capture "
                                 "file, or the output of `perf stat -I MS` with -x, or -j");
    CounterView view = {0};
    bool ok = counters_view(run, dataset->counters, &view) && print_view(run, &view);
    counter_view_free(&view);
    return ok;
}

static Status run_counters(Run *run) {
    LoadPlan plan = load_plan(run);
    Dataset dataset = {0};
    bool ok = load_operands(run, &plan, &dataset) && show_counters(run, &dataset);
    dataset_free(&dataset);
    return ok ? STATUS_DONE : STATUS_FAILED;
}

const Command counters_command = {
    .name = "counters",
    .bit = IN_COUNTERS,
    .operands = "INPUT...",
    .least_operands = 1,
    .summary = "show periodic counters from Arm NN or perf stat -I",
    .example = "covlap counters stat.csv --series --counter task-clock --resample 1s",
    .formats = TABLE_FORMATS,
    .run = run_counters,
};
