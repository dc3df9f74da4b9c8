/* Loading and writing as lcov does. */
#include <glob.h>
#include <sys/stat.h>

#include "cli/compat/lcov/job.h"
#include "cli/steps/publish.h"
#include "merge/adjust.h"

void job_add_patterns(Job *job, TextList *globs, const TextList *patterns) {
    Buffer text = {0};
    VECTOR_EACH (const char *const, pattern, patterns) {
        text.size = 0;
        for (const char *at = *pattern; *at; at++) {
            if (*at == '[' || *at == '\\')
                buffer_add_byte(&text, '\\');
            buffer_add_byte(&text, *at);
        }
        VECTOR_PUSH(globs, arena_copy(&job->settings.arena, buffer_str(&text)).data);
    }
    buffer_free(&text);
}

/* Only lcov's own markers count, and after a capture only those that a filter asks for. */
static void adapt_markers(const Settings *settings, FilterOptions *filter, bool capturing) {
    static const char *const usual[MARKER_COUNT] = {
        [MARKER_LINE] = "LCOV_EXCL_LINE",
        [MARKER_START] = "LCOV_EXCL_START",
        [MARKER_STOP] = "LCOV_EXCL_STOP",
        [MARKER_BRANCH_LINE] = "LCOV_EXCL_BR_LINE",
        [MARKER_BRANCH_START] = "LCOV_EXCL_BR_START",
        [MARKER_BRANCH_STOP] = "LCOV_EXCL_BR_STOP",
        [MARKER_EXCEPTION_LINE] = "LCOV_EXCL_EXCEPTION_BR_LINE",
        [MARKER_EXCEPTION_START] = "LCOV_EXCL_EXCEPTION_BR_START",
        [MARKER_EXCEPTION_STOP] = "LCOV_EXCL_EXCEPTION_BR_STOP",
    };
    static const char never[] = "(?!)";
    bool by_default = capturing && !setting_on(settings, SET_NO_MARKERS, false);
    bool lines = by_default || setting_lists(settings, SET_FILTER, "region");
    bool branches = by_default || setting_lists(settings, SET_FILTER, "branch_region");
    filter->no_markers = !lines && !branches;
    for (int marker = 0; marker < MARKER_COUNT; marker++)
        filter->marker_patterns[marker] =
            (marker <= MARKER_STOP ? lines : branches)
                ? setting_text(settings, (Setting)(SET_MARKER + marker), usual[marker])
                : never;
}

static bool counts(const Settings *settings, Setting general, Setting for_html, bool fallback) {
    fallback = setting_on(settings, general, fallback);
    return settings->tool == TOOL_GENHTML ? setting_on(settings, for_html, fallback) : fallback;
}

bool job_counts_branches(const Job *job) {
    return counts(&job->settings, SET_BRANCHES, SET_HTML_BRANCHES, false);
}

static bool ignores_bad_input(const Settings *settings) {
    static const char *const categories[] = {"gcov", "graph", "corrupt", "format"};
    bool ignores = setting_on(settings, SET_KEEP_GOING, false);
    for (size_t i = 0; i < COUNT_OF(categories); i++)
        ignores |= setting_lists(settings, SET_IGNORE_ERRORS, categories[i]);
    return ignores;
}

void job_adapt_plan(Job *job, LoadPlan *plan, bool capturing) {
    const Settings *settings = &job->settings;
    FilterOptions *filter = &plan->filter;
    job_add_patterns(job, &job->include, &settings->values[SET_INCLUDE]);
    job_add_patterns(job, &job->exclude, &settings->values[SET_EXCLUDE]);
    filter->include = job->include;
    filter->exclude = job->exclude;
    filter->within = job->within;
    filter->whole_path_globs = true;
    filter->substitutions = job->substitutions;
    filter->only_written_branches = setting_lists(settings, SET_FILTER, "branch");
    filter->paths_as_given =
        settings->tool != TOOL_GENHTML && settings->values[SET_SOURCE_DIRECTORY].count == 0;
    filter->no_branches = !job_counts_branches(job);
    filter->no_functions = !counts(settings, SET_FUNCTIONS, SET_HTML_FUNCTIONS, true);
    filter->no_conditions = !setting_on(settings, SET_CONDITIONS, false);
    filter->keep_lone_arms = !setting_lists(settings, SET_FILTER, "exception");
    filter->no_exception_branches =
        !filter->keep_lone_arms || setting_on(settings, SET_NO_EXCEPTION_BRANCHES, false);
    adapt_markers(settings, filter, capturing);

    plan->read.system_headers = true;
    plan->read.repeats_count = !capturing;
    plan->keep_going = ignores_bad_input(settings);
    plan->allow_empty = true;
    if (settings->tool != TOOL_GENHTML && !setting_on(settings, SET_FORGET_TEST_NAMES, false))
        plan->tests = TESTS_AS_WRITTEN;
}

static bool may_be_empty(const Settings *settings) {
    return setting_on(settings, SET_KEEP_GOING, false) ||
           setting_lists(settings, SET_IGNORE_ERRORS, "empty");
}

static bool add_tracefile(Job *job, const char *path, const char *announcement, TextList *paths) {
    job_say(job, "%s %s", announcement, path);
    struct stat status;
    bool named = strcmp(path, "-") != 0;
    if (named && stat(path, &status) != 0)
        return FAIL_ERRNO(&job->run.error, "cannot read file %s", path);
    if (named && S_ISREG(status.st_mode) && status.st_size == 0)
        return may_be_empty(&job->settings) ||
               FAIL(&job->run.error, "no valid records found in tracefile %s", path);
    /* To covlap itself, a leading @ names a list of inputs. */
    VECTOR_PUSH(paths,
                arena_format(&job->settings.arena, "%s%s", path[0] == '@' ? "./" : "", path).data);
    return true;
}

static bool add_tracefiles(Job *job, const char *name, const char *announcement, TextList *paths) {
    struct stat status;
    glob_t found;
    if (stat(name, &status) == 0 || glob(name, 0, NULL, &found) != 0)
        return add_tracefile(job, name, announcement, paths);
    bool ok = true;
    for (size_t i = 0; ok && i < found.gl_pathc; i++)
        ok = add_tracefile(job, found.gl_pathv[i], announcement, paths);
    globfree(&found);
    return ok;
}

bool job_load_tracefiles(Job *job, const LoadPlan *plan, const TextList *names,
                         const char *announcement, Dataset *dataset) {
    TextList paths = {0};
    bool ok = true;
    VECTOR_EACH (const char *const, name, names)
        ok = ok && add_tracefiles(job, *name, announcement, &paths);
    ok = ok && load_dataset(&job->run, plan, paths.items, paths.count, dataset);
    VECTOR_FREE(&paths);
    if (ok && dataset->coverage.files.count + dataset->omitted.count == 0 &&
        !may_be_empty(&job->settings))
        return FAIL(&job->run.error, "no valid records found in tracefile %s", names->items[0]);
    coverage_clear_lineless(&dataset->coverage);
    return ok;
}

bool job_write_tracefile(Job *job, const Dataset *dataset, const char *path) {
    Run *run = &job->run;
    bool conditions = setting_on(&job->settings, SET_CONDITIONS, false);
    Export export = export_from_options(run, dataset, path);
    export.tests = !setting_on(&job->settings, SET_FORGET_TEST_NAMES, false);
    return export_format_named(conditions ? STR("lcov2") : STR("lcov"))
        ->write(&export, &run->error);
}
