/* `covlap run`: runs tests, and keeps each one's counts apart. */
#include "cli/command.h"
#include "cli/job.h"
#include "cli/messages.h"
#include "cli/steps/selection.h"
#include "run/suite.h"

static bool check_usage(const Arguments *arguments, Error *error) {
    bool ctest = option_given(arguments, OPT_CTEST);
    if (!ctest && arguments->inputs.count == 0)
        return FAIL(error, "run needs a command or --ctest, as in: %s",
                    arguments->command->example);
    if (ctest && option_given(arguments, OPT_NAME))
        return FAIL(error, "--name does not go with --ctest, whose tests have their own names");
    return option_text(arguments, OPT_NAME, "-")[0] != '\0' ||
           FAIL(error, "--name needs a name, and got an empty one");
}

static bool launch_once(const Job *job, void *context, Ending *ending, Error *error) {
    (void)context;
    return (job->build ? launch_ctest : launch_test)(job, ending, error);
}

static bool launch_job(const Arguments *arguments, Job job, Arena *arena, Ending *ending,
                       Error *error) {
    const char *named = option_text(arguments, OPT_CTEST, NULL);
    bool is_member = !named && suite_join(&job, arena);
    char *build = named ? realpath(named, NULL) : NULL;
    job.build = is_member ? job.build : build;
    Arguments configured = {0};
    SelectionOptions options = selection_options(arguments);
    bool ok = (build || !named || FAIL_ERRNO(error, "%s", named)) &&
              selection_read_config(arguments, &configured, &options, error) &&
              selection_open(&job, options, error) &&
              (is_member ? launch_test(&job, ending, error)
                         : launch_repeats(&job, launch_once, NULL, ending, error)) &&
              selection_print(arguments, &job, error);
    selection_close(job.selection);
    arguments_free(&configured);
    free(build);
    return ok;
}

static int launch(const Arguments *arguments) {
    Error error;
    Arena arena = {0};
    Job job;
    if (!check_usage(arguments, &error) || !selection_check_usage(arguments, &error) ||
        !job_from_arguments(arguments, option_text(arguments, OPT_OUTPUT, DEFAULT_TEST_DATA), &job,
                            &arena, &error)) {
        print_usage_error(arguments->command, &error);
        arena_free(&arena);
        return STATUS_USAGE;
    }
    TextList words = {0};
    VECTOR_APPEND(&words, arguments->inputs.items, arguments->inputs.count);
    VECTOR_PUSH(&words, NULL);
    Launcher launcher;
    launcher_open(&launcher);
    job.launcher = &launcher;
    job.words = words.items;
    job.name = option_text(arguments, OPT_NAME, NULL);
    job.notices = notices_new();
    Ending ending = {0};
    bool ok = launch_job(arguments, job, &arena, &ending, &error);
    if (!option_given(arguments, OPT_QUIET))
        print_notices(job.notices);
    if (!ok)
        print_error(&error);
    notices_free(job.notices);
    VECTOR_FREE(&words);
    arena_free(&arena);
    launcher_close(&launcher, ending);
    return ok || ending.code != 0 ? ending.code : STATUS_FAILED;
}

const Command run_command = {
    .name = "run",
    .bit = IN_RUN,
    .operands = "-- COMMAND...",
    .summary = "run a test, or all of CTest's, and keep each one's coverage apart",
    .example = "covlap run --ctest build -- -j8",
    .formats = TABLE_FORMATS,
    .launch = launch,
};
