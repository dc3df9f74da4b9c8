#include "cli/compat/lcov/job.h"

#include <stdio.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/number.h"
#include "base/path.h"

enum { EXIT_LCOV_FAILURE = 1, EXIT_LCOV_DIED = 255 };

/* Build systems read this version, and choose their flags by it. */
#define LCOV_VERSION "1.16"

static void print_line(FILE *stream, Str text) {
    Buffer shown = {0};
    escape_terminal(&shown, text);
    fprintf(stream, "%s\n", buffer_text(&shown));
    fflush(stream);
    buffer_free(&shown);
}

void job_say(const Job *job, const char *format, ...) {
    if (setting_on(&job->settings, SET_QUIET, false))
        return;
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    print_line(job->data_on_stdout ? stderr : stdout, buffer_str(&text));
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
    buffer_add_percent(&rate, percent_of(tally.hit, tally.found), decimals);
    job_say(job, "  %s: %s%% (%llu of %llu %s)", words[metric].label, buffer_text(&rate),
            (unsigned long long)tally.hit, (unsigned long long)tally.found,
            tally.found == 1 ? words[metric].one : metric_name(metric));
    buffer_free(&rate);
}

Totals job_totals(const Job *job, const Dataset *dataset) {
    return totals_of_coverage(&dataset->coverage,
                              option_given(&job->arguments, OPT_FOLD_INSTANCES));
}

static bool check_rate(Job *job, Setting setting, const Totals *totals, Metric metric) {
    double least = 0;
    if (!setting_number(&job->settings, setting, &least, &job->run.error))
        return false;
    Tally tally = totals->of[metric];
    if (percent_of(tally.hit, tally.found) < least) {
        fprintf(stderr, "%s: coverage of %s is under %g%%\n", tool_name(job->settings.tool),
                metric_name(metric), least);
        job->gate_failed = true;
    }
    return true;
}

bool job_check_rates(Job *job, const Totals *totals) {
    return check_rate(job, SET_FAIL_UNDER_LINES, totals, METRIC_LINES) &&
           check_rate(job, SET_FAIL_UNDER_BRANCHES, totals, METRIC_BRANCHES);
}

bool job_forward(Job *job, Setting setting, OptionId option, Error *error) {
    VECTOR_EACH (const char *const, value, &job->settings.values[setting])
        if (!arguments_add(&job->arguments, option, *value, error))
            return false;
    return true;
}

const char *job_absolute(Job *job, const char *path) {
    Buffer scratch = {0};
    Str absolute = path_normalise(&scratch, str_from(job->folder), str_from(path));
    const char *kept = arena_copy(&job->settings.arena, absolute).data;
    buffer_free(&scratch);
    return kept;
}

/* Of lcov's regular expressions on paths, covlap takes those that are just leading folders. */
static bool map_path(Job *job, Str pattern, Str replacement, const char *written, Error *error) {
    Buffer map = {0};
    str_strip_prefix(&pattern, STR("^"));
    bool plain = str_starts_with(pattern, STR("/")) || str_starts_with(pattern, STR("\\/"));
    for (size_t i = 0; i < pattern.size; i++) {
        bool escaped = pattern.data[i] == '\\' && i + 1 < pattern.size;
        i += escaped;
        plain &= escaped ? strchr("/.+-", pattern.data[i]) != NULL
                         : strchr("\\^$*+?()[]{}|=", pattern.data[i]) == NULL;
        buffer_add_byte(&map, pattern.data[i]);
    }
    buffer_add_byte(&map, '=');
    for (size_t i = 0; i < replacement.size; i++) {
        plain &= replacement.data[i] != '$';
        if (replacement.data[i] != '\\')
            buffer_add_byte(&map, replacement.data[i]);
    }
    const char *value = arena_copy(&job->settings.arena, buffer_str(&map)).data;
    buffer_free(&map);
    return plain ? arguments_add(&job->arguments, OPT_PATH_MAP, value, error)
                 : FAIL(error, "covlap supports %s only to replace leading folders", written);
}

/* "s#OLD#NEW#", with any delimiter. */
static bool translate_substitution(Job *job, const char *text, Error *error) {
    Str parts[2] = {{0}};
    const char *start = text[0] == 's' && text[1] ? text + 2 : "";
    size_t count = 0;
    for (const char *at = start; *at && count < COUNT_OF(parts); at += *at == '\\' && at[1] ? 2 : 1)
        if (*at == text[1]) {
            parts[count++] = str_between(start, at);
            start = at + 1;
        }
    bool whole = count == COUNT_OF(parts) && (!*start || strcmp(start, "g") == 0);
    return map_path(job, whole ? parts[0] : STR(""), parts[1],
                    arena_format(&job->settings.arena, "--substitute '%s'", text).data, error);
}

static bool translate_paths(Job *job, Error *error) {
    const Settings *settings = &job->settings;
    VECTOR_EACH (const char *const, text, &settings->values[SET_SUBSTITUTE])
        if (!translate_substitution(job, *text, error))
            return false;
    Str adjust = str_from(setting_text(settings, SET_ADJUST_PATH, NULL));
    size_t arrow = str_find(adjust, STR("=>"));
    bool capturing = settings->tool == TOOL_GENINFO || setting_on(settings, SET_CAPTURE, false);
    return !capturing || adjust.size == 0 ||
           map_path(job, str_trim(str_take(adjust, arrow)),
                    str_trim(str_drop(str_drop(adjust, arrow), 2)), "geninfo_adjust_src_path",
                    error);
}

static bool check_filters(const Settings *settings, Error *error) {
    static const char *const supported[] = {"", "function", "region", "branch_region", "exception"};
    VECTOR_EACH (const char *const, value, &settings->values[SET_FILTER])
        for (Str rest = str_from(*value), name; str_next_field(&rest, ',', &name);) {
            bool known = false;
            for (size_t i = 0; i < COUNT_OF(supported); i++)
                known |= str_equal_ignoring_case(str_trim(name), str_from(supported[i]));
            if (!known)
                return FAIL(error,
                            "covlap does not support --filter %.*s; it supports function, region, "
                            "branch_region and exception",
                            STR_SHOWN(str_trim(name)));
        }
    return true;
}

static bool translate_shared(Job *job, Error *error) {
    const Settings *settings = &job->settings;
    Arguments *arguments = &job->arguments;
    uint64_t jobs = 0;
    str_to_u64(str_from(setting_text(settings, SET_JOBS, "0")), &jobs);
    bool fold = setting_on(settings, SET_FOLD_INSTANCES, false) ||
                setting_lists(settings, SET_FILTER, "function");
    return check_filters(settings, error) && translate_paths(job, error) &&
           job_forward(job, SET_OMIT_LINES, OPT_EXCLUDE_LINES, error) &&
           job_forward(job, SET_ERASE_FUNCTIONS, OPT_EXCLUDE_FUNCTIONS, error) &&
           job_forward(job, SET_SOURCE_DIRECTORY, OPT_SOURCE_DIR, error) &&
           job_forward(job, SET_BUILD_DIRECTORY, OPT_OBJECT_DIR, error) &&
           arguments_add(arguments, OPT_ROOT, job->folder, error) &&
           (!fold || arguments_add(arguments, OPT_FOLD_INSTANCES, NULL, error)) &&
           (jobs == 0 || jobs > PARALLEL_MAX_JOBS ||
            arguments_add(arguments, OPT_JOBS, setting_text(settings, SET_JOBS, NULL), error));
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
    fprintf(stderr, "%s: %s", tool_name(tool), label);
    print_line(stderr, str_from(error->message));
    return status;
}

static int perform(const ToolSteps *steps, Job *job) {
    Error error;
    if (!settings_read_configuration(&job->settings, &error) || !translate_shared(job, &error) ||
        (steps->translate && !steps->translate(job, &error)))
        return report_failure(steps->tool, "ERROR: ", &error, EXIT_LCOV_DIED);
    bool ok = run_begin(&job->run, &job->arguments) == STATUS_DONE && steps->perform(job);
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
    arguments_free(&job.arguments);
    settings_free(&job.settings);
    free(folder);
    return (Status)status;
}
