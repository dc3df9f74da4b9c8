/* `covlap report`: the static site, and the totals on the terminal. */
#include "cli/cmd_report.h"

#include "analyze/totals.h"
#include "base/escape.h"
#include "base/output.h"
#include "cli/command.h"
#include "cli/pages.h"

#define DEFAULT_OUTPUT "coverage-report"

static const char *output_of(const Run *run) {
    return option_text(run->arguments, OPT_OUTPUT, DEFAULT_OUTPUT);
}

/* The file to open in a browser. */
static void add_front_page(Buffer *path, const Run *run) {
    Str output = str_from(output_of(run));
    buffer_add(path, output);
    if (!option_given(run->arguments, OPT_SINGLE_FILE) ||
        !(str_ends_with(output, STR(".html")) || str_ends_with(output, STR(".htm"))))
        buffer_add_text(path, str_ends_with(output, STR("/")) ? "index.html" : "/index.html");
}

static Status check_usage(Run *run) {
    const Arguments *arguments = run->arguments;
    if (output_of(run)[0] == '\0' || strcmp(output_of(run), "-") == 0)
        return run_usage(run, "report needs a folder for -o, or with --single-file a NAME.html");
    if (option_real(arguments, OPT_MEDIUM_RATE, 0) > option_real(arguments, OPT_HIGH_RATE, 100))
        return run_usage(run, "--medium-rate is above --high-rate");
    return STATUS_DONE;
}

LoadPlan report_plan(const Run *run) {
    LoadPlan plan = load_plan(run);
    plan.needs_sources = !option_given(run->arguments, OPT_NO_SOURCE);
    plan.read.graphs = true;
    if (option_given(run->arguments, OPT_TESTS))
        plan.tests = option_given(run->arguments, OPT_ALSO) ? TESTS_WHOLE : TESTS_HITS;
    return plan;
}

Status report_write(Run *run, const LoadPlan *plan, const Dataset *dataset) {
    (void)plan;
    Buffer front_page = {0};
    add_front_page(&front_page, run);
    SiteOptions options = pages_options(run, output_of(run), dataset);
    if (options.single_file)
        options.output = buffer_text(&front_page);
    Site *site = site_open(&options, &run->error);
    bool ok = site && site_write(site, &run->error);
    site_free(site);
    buffer_free(&front_page);
    return ok ? STATUS_DONE : STATUS_FAILED;
}

static Table totals_table(const Run *run, const Coverage *coverage) {
    static const Column columns[] = {
        {.name = "metric", .title = ""},
        {.name = "hit", .title = "Hit", .style = COLUMN_COUNT},
        {.name = "found", .title = "Total", .style = COLUMN_COUNT},
        {.name = "percent", .title = "Coverage", .style = COLUMN_RATE, .decimals = 1},
    };
    Table table = {.name = "total"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    Totals totals = totals_of_coverage(coverage, option_given(run->arguments, OPT_FOLD_INSTANCES));
    for (Metric metric = METRIC_LINES; metric <= METRIC_CONDITIONS; metric++) {
        Tally tally = totals.of[metric];
        if (tally.found == 0 && metric != METRIC_LINES)
            continue;
        table_add_text(&table, str_from(metric_name(metric)));
        table_add_count(&table, tally.hit);
        table_add_count(&table, tally.found);
        table_add_percent(&table, tally.hit, tally.found);
    }
    return table;
}

static bool print_result(Run *run, const Dataset *dataset) {
    Buffer out = {0}, front_page = {0};
    if (dataset->coverage.files.count > 0) {
        Table table = totals_table(run, &dataset->coverage);
        tables_write(&out, &table, 1, run_table_style(run, 0));
        table_free(&table);
        buffer_add_byte(&out, '\n');
    }
    add_front_page(&front_page, run);
    buffer_add_text(&out, "Report: ");
    escape_terminal(&out, buffer_str(&front_page));
    buffer_add_byte(&out, '\n');
    bool ok = output_replace(NULL, buffer_str(&out), &run->error);
    buffer_free(&front_page);
    buffer_free(&out);
    return ok;
}

static Status run_report(Run *run) {
    Status status = check_usage(run);
    if (status != STATUS_DONE)
        return status;
    LoadPlan plan = report_plan(run);
    Dataset dataset = {0};
    status = load_operands(run, &plan, &dataset) ? report_write(run, &plan, &dataset)
                                                 : STATUS_FAILED;
    if (status == STATUS_DONE && !print_result(run, &dataset))
        status = STATUS_FAILED;
    dataset_free(&dataset);
    return status;
}

const Command report_command = {
    .name = "report",
    .bit = IN_REPORT,
    .operands = "INPUT...",
    .least_operands = 1,
    .summary = "write a static HTML site from coverage, profiles and counters",
    .example = "covlap report build/ -o coverage-report",
    .run = run_report,
};
