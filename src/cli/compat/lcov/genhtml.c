/* genhtml: covlap's own report, with genhtml's numbers and its closing summary. */
#include "base/file.h"
#include "base/path.h"
#include "cli/commands/report.h"
#include "cli/compat/lcov/job.h"
#include "merge/adjust.h"

enum { MAX_DECIMALS = 4 };

static const char *default_title(const TextList *tracefiles) {
    return tracefiles->count == 1 ? path_base_name(str_from(tracefiles->items[0])).data : NULL;
}

/* Names are shown from one root, so of several prefixes the widest is taken. Relative names in a
 * tracefile still start at the current folder. */
static bool translate_prefixes(Job *job, Error *error) {
    const char *root = NULL;
    VECTOR_EACH (const char *const, value, &job->settings.values[SET_PREFIX]) {
        const char *prefix = job_absolute(job, *value);
        if (is_folder(prefix) && (!root || strlen(prefix) < strlen(root)))
            root = prefix;
    }
    return !root || (arguments_add(&job->arguments, OPT_ROOT, root, error) &&
                     arguments_add(&job->arguments, OPT_SOURCE_DIR, job->folder, error));
}

static bool is_differential(const Settings *settings) {
    return settings->values[SET_DIFF_FILE].count > 0;
}

static bool translate(Job *job, Error *error) {
    const Settings *settings = &job->settings;
    Arguments *arguments = &job->arguments;
    if (settings->operands.count == 0)
        return FAIL(error, "No filename specified");
    const char *title = setting_text(settings, SET_TITLE, default_title(&settings->operands));
    const char *output = setting_text(settings, SET_OUTPUT, "");
    return arguments_add(arguments, OPT_OUTPUT, output[0] ? output : ".", error) &&
           (!title || !title[0] || arguments_add(arguments, OPT_TITLE, title, error)) &&
           (!setting_on(settings, SET_NO_SOURCE, false) ||
            arguments_add(arguments, OPT_NO_SOURCE, NULL, error)) &&
           job_forward(job, SET_MEDIUM_LIMIT, OPT_MEDIUM_RATE, error) &&
           job_forward(job, SET_HIGH_LIMIT, OPT_HIGH_RATE, error) &&
           job_forward(job, SET_DIFF_FILE, OPT_PATCH, error) &&
           (!is_differential(settings) || job_forward(job, SET_BASELINE, OPT_BASELINE, error)) &&
           translate_prefixes(job, error);
}

/* Without --diff-file, which came with lcov 2, a baseline means what it does in 1.16. */
static bool subtract_baseline(Job *job, const LoadPlan *plan, Dataset *dataset) {
    const TextList *names = &job->settings.values[SET_BASELINE];
    if (names->count == 0 || is_differential(&job->settings))
        return true;
    Dataset baseline = {0};
    bool ok = job_load_tracefiles(job, plan, names, "Reading baseline file", &baseline);
    if (ok)
        coverage_subtract(&dataset->coverage, &baseline.coverage);
    dataset_free(&baseline);
    return ok;
}

static bool summarise(Job *job, const FilterOptions *filter, const Dataset *dataset, int decimals) {
    const bool left_out[METRIC_COUNT] = {false, filter->no_functions, filter->no_branches,
                                         filter->no_conditions};
    Totals totals = run_totals(&job->run, &dataset->coverage);
    job_say(job, "Overall coverage rate:");
    for (Metric metric = METRIC_LINES; metric <= METRIC_CONDITIONS; metric++)
        if (!left_out[metric])
            job_say_rate(job, &totals, metric, decimals);
    return job_check_rates(job, &totals);
}

static bool perform_genhtml(Job *job) {
    const Settings *settings = &job->settings;
    double decimals = 1;
    if (!setting_number(settings, SET_PRECISION, &decimals, &job->run.error))
        return false;
    if (decimals < 1 || decimals > MAX_DECIMALS)
        return FAIL(&job->run.error, "specified precision is out of range (1 to %d)", MAX_DECIMALS);
    LoadPlan plan = report_plan(&job->run);
    job_adapt_plan(job, &plan, false);
    Dataset dataset = {0};
    bool ok = job_load_tracefiles(job, &plan, &settings->operands, "Reading data file", &dataset);
    if (ok)
        job_say(job, "Found %zu entries.", dataset.coverage.files.count);
    ok = ok && subtract_baseline(job, &plan, &dataset);
    if (ok)
        job_say(job, "Generating output.");
    ok = ok && report_write(&job->run, &plan, &dataset) &&
         summarise(job, &plan.filter, &dataset, (int)decimals);
    dataset_free(&dataset);
    return ok;
}

static Status run_genhtml(int argc, char **argv) {
    static const ToolSteps steps = {TOOL_GENHTML, &genhtml_command, &report_command, translate,
                                    perform_genhtml};
    return job_main(&steps, argc, argv);
}

const Command genhtml_command = {
    .name = "genhtml",
    .operands = "[FLAGS] TRACEFILE...",
    .summary = "write the HTML report, with genhtml's own flags",
    .example = "covlap genhtml coverage.info --output-directory html",
    .run_foreign = run_genhtml,
};
