/* `covlap run`: runs tests, and keeps each one's counts apart. */
#include "base/file.h"
#include "cli/command.h"
#include "cli/messages.h"
#include "run/launch.h"

static bool check_usage(const Arguments *arguments, Error *error) {
    bool ctest = option_given(arguments, OPT_CTEST);
    if (!ctest && arguments->inputs.count == 0)
        return FAIL(error, "run needs a command or --ctest, as in: %s",
                    arguments->command->example);
    if (ctest && option_given(arguments, OPT_NAME))
        return FAIL(error, "--name does not go with --ctest, whose tests have their own names");
    if (option_text(arguments, OPT_NAME, "-")[0] == '\0')
        return FAIL(error, "--name needs a name, and got an empty one");
    return option_count(arguments, OPT_REPEAT, 1) > 0 || FAIL(error, "--repeat takes 1 or more");
}

/* Tests may run in any folder. The caller frees it. */
static char *absolute_folder(const char *path, Error *error) {
    char *real = realpath(path, NULL);
    if (!real)
        error_set_errno(error, "%s", path);
    return real;
}

/* `number` is 0 without --repeat. */
static bool launch_once(const Arguments *arguments, Job job, uint64_t number, Ending *ending,
                        Error *error) {
    Buffer folder = {0};
    buffer_add_text(&folder, option_text(arguments, OPT_OUTPUT, "coverage-data"));
    if (number > 0) {
        buffer_add_byte(&folder, '/');
        buffer_add_u64(&folder, number);
    }
    bool ctest = option_given(arguments, OPT_CTEST);
    char *build = ctest ? absolute_folder(option_text(arguments, OPT_CTEST, NULL), error) : NULL;
    char *output = (build || !ctest) && folder_make(buffer_text(&folder), error)
                       ? absolute_folder(folder.data, error)
                       : NULL;
    job.output = output;
    job.build = build;
    bool ok = output && (ctest ? launch_ctest : launch_test)(&job, ending, error);
    free(build);
    free(output);
    buffer_free(&folder);
    return ok;
}

/* The first failure gives the status, and the runs after it still take place. */
static int launch(const Arguments *arguments) {
    Error error;
    if (!check_usage(arguments, &error)) {
        print_usage_error(arguments->command, &error);
        return STATUS_USAGE;
    }
    TextList words = {0};
    VECTOR_APPEND(&words, arguments->inputs.items, arguments->inputs.count);
    VECTOR_PUSH(&words, NULL);
    Launcher launcher;
    launcher_open(&launcher);
    Job job = {&launcher, .words = words.items, .name = option_text(arguments, OPT_NAME, NULL),
               .notices = notices_new()};
    Ending result = {0};
    bool ok = true;
    for (uint64_t i = 1; ok && !launcher.interrupted && i <= option_count(arguments, OPT_REPEAT, 1);
         i++) {
        Ending ending = {0};
        ok = launch_once(arguments, job, option_given(arguments, OPT_REPEAT) ? i : 0, &ending,
                         &error);
        result = result.code == 0 ? ending : result;
    }
    if (!option_given(arguments, OPT_QUIET))
        print_notices(job.notices);
    if (!ok)
        print_error(&error);
    notices_free(job.notices);
    VECTOR_FREE(&words);
    launcher_close(&launcher, result);
    return ok || result.code != 0 ? result.code : STATUS_FAILED;
}

const Command run_command = {
    .name = "run",
    .bit = IN_RUN,
    .operands = "-- COMMAND...",
    .summary = "run a test, or all of CTest's, and keep each one's coverage apart",
    .example = "covlap run --ctest build -- -j8",
    .launch = launch,
};
