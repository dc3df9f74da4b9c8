/* geninfo, and lcov's operations on a build tree. */
#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/compat/lcov/job.h"

typedef struct {
    Job *job;
    Str suffix;
    TextList *paths;
} Search;

static void take_file(void *context, Str path) {
    Search *search = context;
    if (str_ends_with(path, search->suffix))
        VECTOR_PUSH(search->paths, arena_copy(&search->job->settings.arena, path).data);
}

static bool enters_folders(void *context, Str path) {
    (void)path;
    const Search *search = context;
    return !setting_on(&search->job->settings, SET_NO_RECURSION, false);
}

static bool find_files(Job *job, const char *folder, const char *suffix, TextList *paths) {
    Search search = {job, str_from(suffix), paths};
    FolderVisitor visitor = {.file = take_file,
                             .enter = enters_folders,
                             .context = &search,
                             .follow_links = setting_on(&job->settings, SET_FOLLOW, false)};
    return folder_walk(job_absolute(job, folder), &visitor, &job->run.error);
}

bool job_zero_counters(Job *job) {
    bool recursive = !setting_on(&job->settings, SET_NO_RECURSION, false), ok = true;
    TextList paths = {0};
    VECTOR_EACH (const char *const, folder, &job->settings.values[SET_DIRECTORY]) {
        job_say(job, "Deleting all .da files in %s%s", *folder,
                recursive ? " and subdirectories" : "");
        ok = ok && (!is_folder(*folder) || find_files(job, *folder, ".gcda", &paths));
    }
    VECTOR_EACH (const char *const, path, &paths)
        if (ok && is_regular_file(*path) && unlink(*path) != 0 && errno != ENOENT)
            ok = FAIL_ERRNO(&job->run.error, "cannot remove file %s", *path);
    VECTOR_FREE(&paths);
    if (ok)
        job_say(job, "Done.");
    return ok;
}

static bool find_inputs(Job *job, const char *folder, TextList *paths) {
    if (is_regular_file(folder)) {
        VECTOR_PUSH(paths, job_absolute(job, folder));
        return true;
    }
    bool notes = setting_on(&job->settings, SET_INITIAL, false) ||
                 setting_on(&job->settings, SET_UNRUN_TOO, false);
    const char *suffix = notes ? ".gcno" : ".gcda";
    size_t before = paths->count;
    job_say(job, "Scanning %s for %s files ...", folder, suffix);
    if (!find_files(job, folder, suffix, paths))
        return false;
    if (paths->count == before)
        tool_warn(TOOL_GENINFO, "no %s files found in %s - skipping!", suffix, folder);
    else
        job_say(job, "Found %zu %s files in %s", paths->count - before, notes ? "graph" : "data",
                folder);
    return true;
}

static const char *test_name(Job *job) {
    const char *typed = setting_text(&job->settings, SET_TEST_NAME, "");
    char *name = ARENA_NEW(&job->settings.arena, char, strlen(typed) + 1);
    for (size_t i = 0; typed[i]; i++) {
        char lower = (char)(typed[i] | ('a' - 'A'));
        name[i] = (char)(is_digit(typed[i]) || (lower >= 'a' && lower <= 'z') ? typed[i] : '_');
    }
    if (strcmp(name, typed) != 0)
        tool_warn(TOOL_GENINFO, "invalid characters removed from testname!");
    return name[0] ? name : NULL;
}

static LoadPlan capture_plan(Job *job, const TextList *folders) {
    const Settings *settings = &job->settings;
    const char *base = setting_text(settings, SET_BASE_DIRECTORY, "");
    base = base[0] ? job_absolute(job, base) : NULL;
    if (!setting_on(settings, SET_EXTERNAL, true)) {
        VECTOR_EACH (const char *const, folder, folders)
            VECTOR_PUSH(&job->within, job_absolute(job, *folder));
        if (base)
            VECTOR_PUSH(&job->within, base);
    }
    LoadPlan plan = load_plan(&job->run);
    job_adapt_plan(job, &plan, true);
    plan.test_name = test_name(job);
    plan.read.compile_dir = base;
    plan.read.ignore_counters = setting_on(settings, SET_INITIAL, false);
    plan.read.evaluated_by_line = true;
    /* lcov 2 takes the tool's own arguments in further flags. */
    if (settings->values[SET_GCOV_TOOL].count == 1)
        plan.read.gcov_tool = setting_text(settings, SET_GCOV_TOOL, NULL);
    return plan;
}

static bool capture_to(Job *job, const LoadPlan *plan, const char *const *paths, size_t count,
                       const char *output) {
    Dataset dataset = {0};
    bool ok = load_dataset(&job->run, plan, paths, count, &dataset) &&
              job_write_tracefile(job, &dataset, output);
    Totals totals = run_totals(&job->run, &dataset.coverage);
    totals_add(&job->captured, &totals);
    dataset_free(&dataset);
    return ok;
}

bool job_capture(Job *job, const TextList *folders, const char *output) {
    TextList paths = {0};
    bool ok = true;
    VECTOR_EACH (const char *const, folder, folders)
        ok = ok && find_inputs(job, *folder, &paths);
    LoadPlan plan = capture_plan(job, folders);
    if (output)
        ok = ok && capture_to(job, &plan, paths.items, paths.count, output);
    else
        VECTOR_EACH (const char *const, path, &paths)
            ok = ok && capture_to(job, &plan, path, 1,
                                  arena_format(&job->settings.arena, "%s.info", *path).data);
    VECTOR_FREE(&paths);
    if (ok)
        job_say(job, "Finished .info-file creation");
    return ok && job_check_rates(job, &job->captured);
}

static bool perform_geninfo(Job *job) {
    const char *output = setting_text(&job->settings, SET_OUTPUT, NULL);
    job->data_on_stdout = output && strcmp(output, "-") == 0;
    return job->settings.operands.count > 0 ? job_capture(job, &job->settings.operands, output)
                                            : FAIL(&job->run.error, "No directory specified");
}

static Status run_geninfo(int argc, char **argv) {
    static const ToolSteps steps = {TOOL_GENINFO, &geninfo_command, &merge_command, NULL,
                                    perform_geninfo};
    return job_main(&steps, argc, argv);
}

const Command geninfo_command = {
    .name = "geninfo",
    .operands = "[FLAGS] DIRECTORY...",
    .summary = "capture a build tree, with geninfo's own flags",
    .example = "covlap geninfo build -o coverage.info",
    .run_foreign = run_geninfo,
};
