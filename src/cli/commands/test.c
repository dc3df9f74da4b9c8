/* `covlap test`: builds a project with coverage, runs its tests and writes the site. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/output.h"
#include "cli/commands/report.h"
#include "cli/job.h"
#include "cli/messages.h"
#include "cli/steps/selection.h"
#include "read/git.h"
#include "run/build/build.h"

enum { CAUSES_SHOWN = 3 };

static void say(Str line) {
    print_message("covlap", "", line);
}

static void say_nothing(Str line) {
    (void)line;
}

/* As the user would type it. */
static const char *in_project(Build *build, const char *name) {
    bool is_here = file_identity(".") == file_identity(build->project);
    return is_here ? name : arena_format(&build->arena, "%s/%s", build->project, name).data;
}

static void show_log(FILE *log) {
    char bytes[1 << 14];
    rewind(log);
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, log)) > 0;)
        write_fully(STDERR_FILENO, (Str){bytes, size});
}

/* Standard output is for the result, so the tools print to standard error. With --quiet they are
 * heard only if something failed. */
static bool build_and_test(Run *run, Build *build, Job *job, Ending *ending) {
    FILE *log = option_given(run->arguments, OPT_QUIET) ? tmpfile() : NULL;
    int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    int errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
    int target = log ? fileno(log) : errors;
    dup2(target, STDOUT_FILENO);
    dup2(target, STDERR_FILENO);
    Launcher launcher;
    launcher_open(&launcher);
    build->launcher = &launcher;
    bool ok = build_update(build) && folder_make_ignored(job->output, &run->error) &&
              selection_open(job, selection_options(run->arguments), &run->error);
    ok = ok && build_test(build, *job, ending);
    build->launcher = NULL;
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    close(output);
    close(errors);
    launcher_close(&launcher, (Ending){0});
    if (log && (!ok || ending->code != 0))
        show_log(log);
    if (log)
        fclose(log);
    return ok && selection_print(run->arguments, job, &run->error);
}

/* The arguments become those of `covlap report coverage-data`. */
static Status report(Run *run, Build *build) {
    const Arguments *given = run->arguments;
    Arguments arguments = *given;
    const char *data = in_project(build, DEFAULT_TEST_DATA),
               *site = in_project(build, REPORT_FOLDER);
    arguments.inputs = (TextList){&data, 1, 1};
    arguments.tests_implied = !option_given(given, OPT_TESTS);
    const char *flag = "";
    arguments.values[OPT_TESTS] = (TextList){&flag, 1, 1};
    if (option_count(given, OPT_REPEAT, 1) > 1)
        arguments.values[OPT_RUNS] = (TextList){&flag, 1, 1};
    if (!option_given(given, OPT_OUTPUT))
        arguments.values[OPT_OUTPUT] = (TextList){&site, 1, 1};
    run->arguments = &arguments;
    Status status = report_operands(run, CAUSES_SHOWN);
    run->arguments = given;
    if (status == STATUS_DONE && !option_given(given, OPT_OUTPUT) &&
        !folder_make_ignored(site, &run->error))
        return STATUS_FAILED;
    return status;
}

/* Before the build, which may take long. */
static bool check_repository(Run *run) {
    Repository repository = {.remedy = "install git", .names = run->names, .notices = run->notices};
    return !option_given(run->arguments, OPT_SINCE) ||
           git_open(&repository, run->root, &run->error) ||
           FAIL(&run->error, "--since needs a git repository: %s", run->error.message);
}

static Status test_project(Run *run, Build *build) {
    if (!build_find(build, name_str(run->root),
                    option_text(run->arguments, OPT_BUILD_SYSTEM, NULL)) ||
        !check_repository(run))
        return STATUS_FAILED;
    const char *data = arena_format(&build->arena, "%s/" DEFAULT_TEST_DATA, build->project).data;
    Job job;
    if (!job_from_arguments(run->arguments, data, &job, &build->arena, &run->error))
        return STATUS_USAGE;
    /* The report raises those of the stored tests again. */
    job.notices = notices_new();
    job.build = build->folder;
    Ending ending = {0};
    bool ok = build_and_test(run, build, &job, &ending);
    selection_close(job.selection);
    if (!ok)
        notices_absorb(run->notices, job.notices);
    notices_free(job.notices);
    if (!ok || option_given(run->arguments, OPT_DRY_RUN))
        return ok ? STATUS_DONE : STATUS_FAILED;
    Status status = report(run, build);
    return status == STATUS_DONE && ending.code != 0 ? STATUS_TESTS_FAILED : status;
}

static Status run_test(Run *run) {
    Build build = {.arguments = run->arguments->inputs,
                   .runner_arguments = run->arguments->values[OPT_RUNNER_OPTION],
                   .jobs = run->workers.jobs,
                   .parallel_tests = option_given(run->arguments, OPT_JOBS),
                   .say = option_given(run->arguments, OPT_QUIET) ? say_nothing : say,
                   .error = &run->error};
    Status status =
        selection_check_usage(run->arguments, &run->error) ? report_check_usage(run) : STATUS_USAGE;
    status = status == STATUS_DONE ? test_project(run, &build) : status;
    build_free(&build);
    return status;
}

const Command test_command = {
    .name = "test",
    .bit = IN_TEST | IN_REPORT,
    .operands = "[-- CONFIGURE-ARGUMENT...]",
    .summary = "build a Cargo, CMake, Meson or Autotools project, test it and write the site",
    .example = "covlap test --fail-under-lines 80 -- -DWITH_TLS=ON",
    .formats = TABLE_FORMATS,
    .run = run_test,
};
