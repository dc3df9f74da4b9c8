#include "cli/steps/counters.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cli/options/quantity.h"
#include "emit/pages/counters.h"

/* A number without a unit is in milliseconds, as for perf stat -I. */
static bool parse_period(const char *text, uint64_t *period_ns) {
    return text && parse_duration(str_from(text), 1e6, period_ns);
}

Status counters_check_usage(Run *run) {
    const char *period = option_text(run->arguments, OPT_RESAMPLE, NULL);
    uint64_t period_ns = 0;
    if (period && !parse_period(period, &period_ns))
        return run_usage(run, "--resample takes a period such as 500ms or 2s, not '%s'", period);
    return STATUS_DONE;
}

bool counters_view(Run *run, const Counters *counters, CounterView *view) {
    if (!counter_view_select(view, counters, &run->arguments->values[OPT_COUNTER], &run->error))
        return false;
    uint64_t period_ns = 0;
    if (parse_period(option_text(run->arguments, OPT_RESAMPLE, NULL), &period_ns))
        counter_view_resample(view, period_ns, run->notices);
    return true;
}

bool report_add_counters(Run *run, const Dataset *dataset, Site *site) {
    if (!dataset->counters)
        return true;
    CounterView view = {0};
    bool ok = counters_view(run, dataset->counters, &view);
    if (ok)
        counters_add_page(site, &view);
    counter_view_free(&view);
    return ok;
}

/* People get the values or their summary; programs get both. */
static bool print_view(Run *run, const CounterView *view) {
    TableStyle style = run_table_style(run, 0);
    bool series = option_given(run->arguments, OPT_SERIES), all = style.format == TABLE_JSON;
    Table tables[3];
    size_t count = 0;
    if (series)
        tables[count++] = counter_series_table(view);
    if (!series || all)
        tables[count++] = counters_table(view);
    tables[count++] = counter_selections_table(view);
    size_t shown = all || table_row_count(&tables[count - 1]) > 0 ? count : count - 1;
    bool ok = run_print_tables(run, tables, shown, style);
    for (size_t i = 0; i < count; i++)
        table_free(&tables[i]);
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
    Status status = counters_check_usage(run);
    if (status != STATUS_DONE)
        return status;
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
