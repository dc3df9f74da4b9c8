/* lcov: exactly one operation for each invocation. */
#include "cli/compat/lcov/job.h"

static bool choose_operation(Job *job, Setting *operation) {
    const Settings *settings = &job->settings;
    Error *error = &job->run.error;
    size_t count = 0;
    for (Setting candidate = SET_ZERO; candidate <= SET_SUMMARY; candidate++)
        if (settings->values[candidate].count > 0 && count++ == 0)
            *operation = candidate;
    if (count != 1)
        return FAIL(error, "%s of the options -z, -c, -a, -e, -r, -l or --summary",
                    count == 0 ? "Need one" : "Give only one");
    if (*operation <= SET_CAPTURE && settings->values[SET_DIRECTORY].count == 0)
        return FAIL(error, "give --directory: covlap does not support lcov's kernel mode");
    if (*operation == SET_ADD || *operation == SET_SUMMARY)
        VECTOR_APPEND(&job->settings.values[*operation], settings->operands.items,
                      settings->operands.count);
    else if (settings->operands.count > 0 && *operation != SET_EXTRACT && *operation != SET_REMOVE)
        return FAIL(error, "Extra parameter found: '%s'", settings->operands.items[0]);
    return true;
}

static bool summarise(Job *job, const Dataset *dataset) {
    Totals totals = run_totals(&job->run, &dataset->coverage);
    Metric last =
        setting_on(&job->settings, SET_CONDITIONS, false) ? METRIC_CONDITIONS : METRIC_BRANCHES;
    job_say(job, "Summary coverage rate:");
    for (Metric metric = METRIC_LINES; metric <= last; metric++)
        job_say_rate(job, &totals, metric, 1);
    return job_check_rates(job, &totals);
}

static void say_selection(const Job *job, Setting operation, const Dataset *dataset) {
    if (operation == SET_REMOVE)
        VECTOR_EACH (const OmittedFile, file, &dataset->omitted)
            job_say(job, "Removing %s", file->path->text);
    if (operation == SET_EXTRACT)
        VECTOR_EACH (const FileCoverage, file, &dataset->coverage.files)
            job_say(job, "Extracting %s", file->path->text);
    if (job->data_on_stdout)
        return;
    if (operation == SET_REMOVE)
        job_say(job, "Deleted %zu files", dataset->omitted.count);
    if (operation == SET_EXTRACT)
        job_say(job, "Extracted %zu files", dataset->coverage.files.count);
    job_say(job, "Writing data to %s", setting_text(&job->settings, SET_OUTPUT, ""));
}

static bool load_for(Job *job, Setting operation, Dataset *dataset) {
    const Settings *settings = &job->settings;
    TextList names = settings->values[operation];
    if (operation != SET_ADD && operation != SET_SUMMARY)
        names = (TextList){&VECTOR_LAST(&names), 1, 1};
    if (operation == SET_REMOVE)
        job_add_patterns(job, &job->exclude, &settings->operands);
    if (operation == SET_EXTRACT)
        job_add_patterns(job, &job->include, &settings->operands);
    if (operation == SET_EXTRACT && settings->operands.count == 0)
        VECTOR_PUSH(&job->exclude, "*");
    LoadPlan plan = load_plan(&job->run);
    job_adapt_plan(job, &plan, false);
    if (operation >= SET_LIST)
        plan.tests = TESTS_IGNORED;
    if (operation == SET_ADD)
        job_say(job, "Combining tracefiles.");
    return job_load_tracefiles(job, &plan, &names, "Reading tracefile", dataset);
}

static bool use_tracefiles(Job *job, Setting operation, const char *output) {
    Dataset dataset = {0};
    bool ok = load_for(job, operation, &dataset);
    if (ok && operation == SET_LIST) {
        Totals totals = run_totals(&job->run, &dataset.coverage);
        ok = job_list(job, &dataset.coverage) && job_check_rates(job, &totals);
    } else if (ok && operation == SET_SUMMARY) {
        ok = summarise(job, &dataset);
    } else if (ok) {
        say_selection(job, operation, &dataset);
        ok = job_write_tracefile(job, &dataset, output) && summarise(job, &dataset);
    }
    dataset_free(&dataset);
    return ok;
}

static bool capture(Job *job, const char *output) {
    const TextList *folders = &job->settings.values[SET_DIRECTORY];
    Buffer names = {0};
    VECTOR_EACH (const char *const, folder, folders)
        buffer_format(&names, " %s", *folder);
    job_say(job, "Capturing coverage data from%s", buffer_text(&names));
    buffer_free(&names);
    return job_capture(job, folders, output);
}

static bool perform_lcov(Job *job) {
    Setting operation = SET_IGNORED;
    if (!choose_operation(job, &operation))
        return false;
    if (operation == SET_ZERO)
        return job_zero_counters(job);
    const char *output = setting_text(&job->settings, SET_OUTPUT, "");
    output = output[0] ? output : "-";
    job->data_on_stdout = operation < SET_LIST && strcmp(output, "-") == 0;
    return operation == SET_CAPTURE ? capture(job, output) : use_tracefiles(job, operation, output);
}

static Status run_lcov(int argc, char **argv) {
    static const ToolSteps steps = {TOOL_LCOV, &lcov_command, &merge_command, NULL, perform_lcov};
    return job_main(&steps, argc, argv);
}

const Command lcov_command = {
    .name = "lcov",
    .operands = "[FLAGS] [PATTERN...]",
    .summary = "capture, add, filter and list tracefiles, with lcov's own flags",
    .example = "covlap lcov --capture --directory build --output-file coverage.info",
    .run_foreign = run_lcov,
};
