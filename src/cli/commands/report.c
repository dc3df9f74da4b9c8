/* `covlap report`: the static site, and the totals on the terminal. */
#include "cli/commands/report.h"

#include "analyze/summary.h"
#include "base/escape.h"
#include "base/output.h"
#include "cli/command.h"
#include "cli/steps/findings.h"
#include "cli/steps/gates.h"
#include "cli/steps/history.h"
#include "cli/steps/pages.h"
#include "cli/steps/publish.h"
#include "emit/gaps/formats.h"

static const char *output_of(const Run *run) {
    return option_text(run->arguments, OPT_OUTPUT, REPORT_FOLDER);
}

/* The file to open in a browser. */
static void add_front_page(Buffer *path, const Run *run) {
    Str output = str_from(output_of(run));
    buffer_add(path, output);
    if (!option_given(run->arguments, OPT_SINGLE_FILE) ||
        !(str_ends_with(output, STR(".html")) || str_ends_with(output, STR(".htm"))))
        buffer_add_text(path, str_ends_with(output, STR("/")) ? "index.html" : "/index.html");
}

Status report_check_usage(Run *run) {
    const Arguments *arguments = run->arguments;
    if (output_of(run)[0] == '\0' || strcmp(output_of(run), "-") == 0)
        return run_usage(run, "report needs a folder for -o, or with --single-file a NAME.html");
    if (option_real(arguments, OPT_MEDIUM_RATE, 0) > option_real(arguments, OPT_HIGH_RATE, 100))
        return run_usage(run, "--medium-rate is above --high-rate");
    if (option_is(arguments, OPT_ONLY, "changed") && !option_given(arguments, OPT_PATCH) &&
        !option_given(arguments, OPT_SINCE) && !option_given(arguments, OPT_BASELINE))
        return run_usage(run, "--only changed needs --patch, --since or --baseline");
    Status status = comparison_check_usage(run);
    return status == STATUS_DONE ? publish_check_usage(run) : status;
}

LoadPlan report_plan(const Run *run) {
    LoadPlan plan = load_plan(run);
    plan.needs_sources = !option_given(run->arguments, OPT_NO_SOURCE);
    plan.read.graphs = true;
    if (option_given(run->arguments, OPT_TESTS))
        plan.tests = option_given(run->arguments, OPT_ALSO) && !run->arguments->tests_implied
                         ? TESTS_WHOLE
                         : TESTS_HITS;
    return plan;
}

/* For SiteOptions.paged. */
static bool *choose_files(const Run *run, const Coverage *coverage, const Findings *findings) {
    if (option_is(run->arguments, OPT_ONLY, "all"))
        return NULL;
    bool *paged = allocate_zeroed(coverage->files.count, sizeof *paged);
    if (option_is(run->arguments, OPT_ONLY, "gaps")) {
        VECTOR_EACH (const Gap, gap, &findings->gaps.list.found)
            paged[gap->file - coverage->files.items] |=
                gap->node->listed || (gap->node->head == gap && gap->node->cause);
    } else {
        VECTOR_EACH (const FileChange, change, &findings->comparison.change->files)
            if (change->file)
                paged[change->file - coverage->files.items] = true;
    }
    return paged;
}

static bool publish(Run *run, const Dataset *dataset, Findings *findings, Site *site) {
    const Change *change = findings->comparison.change;
    findings->totals = site_totals(site);
    if (!findings_add_pages(run, dataset, findings, site) || !run_check_strict(run) ||
        !site_write(site, &run->error))
        return false;
    /* The site has every gap. What follows it is about the change. */
    if (change && !gaps_narrow_to_change(run, dataset, &findings->join, change, &findings->gaps))
        return false;
    gates_check(run, &dataset->coverage, change);
    Publication publication = {dataset, change, &findings->gaps.list, site};
    return publish_write(run, &publication) && history_save(run, &findings->history);
}

static bool write_report(Run *run, const LoadPlan *plan, const Dataset *dataset,
                         Findings *findings) {
    if (!findings_make(run, plan, dataset, findings))
        return false;
    Buffer front_page = {0};
    add_front_page(&front_page, run);
    bool *paged = choose_files(run, &dataset->coverage, findings);
    SiteOptions options = pages_options(run, output_of(run), dataset);
    options.paged = paged;
    options.blame = findings->gaps.blame.files ? &findings->gaps.blame : NULL;
    /* Whoever names the very file means it, and genhtml always overwrites. */
    options.overwrite = plan->filter.whole_path_globs ||
                        str_equal(buffer_str(&front_page), str_from(output_of(run)));
    if (options.single_file)
        options.output = buffer_text(&front_page);
    Site *site = site_open(&options, &run->error);
    bool ok = site && publish(run, dataset, findings, site);
    site_free(site);
    free(paged);
    buffer_free(&front_page);
    return ok;
}

bool report_write(Run *run, const LoadPlan *plan, const Dataset *dataset) {
    Findings findings = {0};
    bool ok = write_report(run, plan, dataset, &findings);
    findings_free(&findings);
    return ok;
}

static void add_table(Buffer *out, const Run *run, Table table) {
    tables_write(out, &table, 1, run_table_style(run, 0));
    buffer_add_byte(out, '\n');
    table_free(&table);
}

static bool print_result(Run *run, const Dataset *dataset, const Findings *findings,
                         size_t causes) {
    const Change *change = findings->comparison.change;
    Buffer out = {0}, front_page = {0};
    if (dataset->coverage.files.count > 0)
        add_table(&out, run, summary_metrics(findings->totals));
    if (change && change->has_patch)
        add_table(&out, run, change_patch_table(change));
    if (causes > 0 && findings->gaps.list.causes.count > 0) {
        gaps_write_text(&out, &findings->gaps.list, false, run_table_style(run, causes));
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

Status report_operands(Run *run, size_t causes) {
    LoadPlan plan = report_plan(run);
    Dataset dataset = {0};
    Findings findings = {0};
    bool ok = load_operands(run, &plan, &dataset) &&
              write_report(run, &plan, &dataset, &findings) &&
              print_result(run, &dataset, &findings, causes);
    if (FREE_BEFORE_EXIT) {
        findings_free(&findings);
        dataset_free(&dataset);
    }
    return ok ? STATUS_DONE : STATUS_FAILED;
}

static Status run_report(Run *run) {
    Status status = report_check_usage(run);
    return status == STATUS_DONE ? report_operands(run, 0) : status;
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
