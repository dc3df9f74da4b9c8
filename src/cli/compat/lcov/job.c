#include "cli/compat/lcov/job.h"

#include <stdio.h>
#include <unistd.h>

#include "base/number.h"
#include "cli/messages.h"

enum { EXIT_LCOV_FAILURE = 1, EXIT_LCOV_DIED = 255 };

/* Build systems read this version, and choose their flags by it. */
#define LCOV_VERSION "1.16"

void job_say(const Job *job, const char *format, ...) {
    if (setting_on(&job->settings, SET_QUIET, false))
        return;
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    print_line(job->data_on_stdout ? STDERR_FILENO : STDOUT_FILENO, "", buffer_str(&text));
    buffer_free(&text);
}

void job_say_rate(const Job *job, const Totals *totals, Metric metric, int decimals) {
    static const struct {
        const char *label, *one;
    } words[METRIC_COUNT] = {{"lines......", "line"},
                             {"functions..", "function"},
                             {"branches...", "branch"},
                             {"conditions.", "condition"}};
    Tally tally = totals->of[metric];
    if (tally.found == 0) {
        job_say(job, "  %s: no data found", words[metric].label);
        return;
    }
    Buffer rate = {0};
    buffer_add_rounded_percent(&rate, percent_of(tally.hit, tally.found), decimals);
    job_say(job, "  %s: %s%% (%llu of %llu %s)", words[metric].label, buffer_text(&rate),
            (unsigned long long)tally.hit, (unsigned long long)tally.found,
            tally.found == 1 ? words[metric].one : metric_name(metric));
    buffer_free(&rate);
}

static void fail_on_flawed_data(Job *job) {
    VECTOR_EACH (const Notice, notice, notices_list(job->run.notices)) {
        if (!(notice->kind->flags & NOTICE_FAILS_GATES) || notice->count == notice->baseline_count)
            continue;
        fprintf(stderr, "%s: coverage cannot be judged: %s; --ignore-errors %s accepts that\n",
                tool_name(job->settings.tool), notice->kind->cause, notice->kind->id);
        job->gate_failed = true;
    }
}

static bool check_rate(Job *job, Setting setting, const Totals *totals, Metric metric,
                       bool *judged) {
    double least = 0;
    if (!setting_number(&job->settings, setting, &least, &job->run.error))
        return false;
    if (least > 0 && metric == METRIC_BRANCHES && !job_counts_branches(job)) {
        tool_warn(job->settings.tool,
                  "--fail-under-branches does nothing without --branch-coverage");
        return true;
    }
    *judged |= least > 0;
    Tally tally = totals->of[metric];
    if (percent_of(tally.hit, tally.found) < least) {
        fprintf(stderr, "%s: coverage of %s is under %g%%\n", tool_name(job->settings.tool),
                metric_name(metric), least);
        job->gate_failed = true;
    }
    return true;
}

bool job_check_rates(Job *job, const Totals *totals) {
    bool judged = false;
    bool ok = check_rate(job, SET_FAIL_UNDER_LINES, totals, METRIC_LINES, &judged) &&
              check_rate(job, SET_FAIL_UNDER_BRANCHES, totals, METRIC_BRANCHES, &judged);
    if (judged)
        fail_on_flawed_data(job);
    return ok;
}

static void print_help(const ToolSteps *steps) {
    const Command *command = steps->command;
    Buffer text = {0};
    buffer_format(&text, "Usage: %s %s\n\nThis is covlap: %s.\n\nExample:\n  %s\n", command->name,
                  command->operands, command->summary, command->example);
    settings_list_flags(&text, steps->tool);
    fputs(buffer_text(&text), stdout);
    buffer_free(&text);
}

static int report_failure(Tool tool, const char *label, const Error *error, int status) {
    print_message(tool_name(tool), label, str_from(error->message));
    return status;
}

static int perform(const ToolSteps *steps, Job *job) {
    Error error;
    if (!settings_read_configuration(&job->settings, &error) || !job_translate(job, &error) ||
        (steps->translate && !steps->translate(job, &error)))
        return report_failure(steps->tool, "ERROR: ", &error, EXIT_LCOV_DIED);
    bool ok = run_begin(&job->run, &job->arguments) == STATUS_DONE;
    /* Scripts remove the same patterns from every project, whether it has such files or not. */
    notices_allow(job->run.notices, "unused-pattern");
    for (size_t i = 0; ok && i < notice_id_count; i++)
        if (setting_lists(&job->settings, SET_IGNORE_ERRORS, notice_ids[i]))
            notices_allow(job->run.notices, notice_ids[i]);
    ok = ok && job_compile_substitutions(job) && steps->perform(job);
    error = job->run.error;
    run_end(&job->run, STATUS_DONE);
    if (!ok)
        return report_failure(steps->tool, "ERROR: ", &error, EXIT_LCOV_DIED);
    return job->gate_failed ? EXIT_LCOV_FAILURE : 0;
}

Status job_main(const ToolSteps *steps, int argc, char **argv) {
    char *folder = getcwd(NULL, 0);
    Job job = {.settings = {.tool = steps->tool},
               .arguments = {.command = steps->native},
               .folder = folder ? folder : "/"};
    const char *name = tool_name(steps->tool);
    Error error;
    int status = 0;
    if (!settings_parse_flags(&job.settings, argc, argv, &error)) {
        status = report_failure(steps->tool, "", &error, EXIT_LCOV_FAILURE);
        fprintf(stderr, "Use %s --help to get usage information\n", name);
    } else if (setting_on(&job.settings, SET_HELP, false)) {
        print_help(steps);
    } else if (setting_on(&job.settings, SET_VERSION, false)) {
        printf("%s: LCOV version " LCOV_VERSION "\n", name);
    } else {
        status = perform(steps, &job);
    }
    VECTOR_FREE(&job.include);
    VECTOR_FREE(&job.exclude);
    VECTOR_FREE(&job.within);
    VECTOR_EACH (const Substitution, rule, &job.substitutions)
        regex_free(rule->pattern);
    VECTOR_FREE(&job.substitutions);
    arguments_free(&job.arguments);
    settings_free(&job.settings);
    free(folder);
    return (Status)status;
}
