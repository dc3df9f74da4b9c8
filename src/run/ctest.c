/* CTest runs in the build itself, with the user's options, so all its properties, logs and
 * dashboards hold. It is first asked what it would run, and afterwards held to that. */
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"
#include "read/test_data/secrets.h"
#include "run/affected/ctest_dependents.h"
#include "run/counts.h"
#include "run/ctest_hook.h"
#include "run/ctest_list.h"
#include "run/identity.h"
#include "run/selection.h"

static const NoticeKind not_run = {
    "test-not-run", "tests that CTest selected did not run, and have no counts",
    "see CTest's output: a program may be missing, or a fixture may have failed", NOTICE_ODD};

typedef struct {
    Suite suite;
    Arena *arena;
    const char *folder; /* whose list of tests CTest reads: the build, unless an option says */
    CTestTests selected;
    size_t known_count;
    Map known, chosen, failed; /* names by hash: all, the selected, and those that failed */
    Secrets secrets;
    Error *error;
} Session;

static bool only_asks(const char *const *words) {
    for (; *words; words++)
        if (is_option_among(*words,
                            "-N --show-only --print-labels --list-presets --help -h --version"))
            return true;
    return false;
}

/* Steps of a dashboard and files of results are no part of a question. */
static void add_options(TextList *argv, const char *const *words, bool asking) {
    for (; *words; words++)
        if (asking && is_option_among(*words, "-T --test-action -M --test-model -D --dashboard -O "
                                              "--output-log --output-junit"))
            words += !strchr(*words, '=') && words[1];
        else if (!asking ||
                 !is_option_among(*words, "-Q --quiet -V --verbose -VV --extra-verbose --debug"))
            VECTOR_PUSH(argv, *words);
}

static const char *test_folder(const Job *job, Arena *arena) {
    const char *named = NULL;
    for (const char *const *word = job->words; *word; word++)
        if (is_option_among(*word, "--test-dir"))
            named = strchr(*word, '=') ? strchr(*word, '=') + 1 : word[1];
    const char *real = file_real_path(arena, named);
    return real ? real : job->build;
}

static const char *const *command_line(const Job *job, bool asking, Arena *arena) {
    TextList argv = {0};
    VECTOR_APPEND(&argv, ((const char *[]){"ctest", "--test-dir", job->build}), 3);
    add_options(&argv, job->words, asking);
    if (asking)
        VECTOR_PUSH(&argv, "--show-only=json-v1");
    const char **words = ARENA_NEW(arena, const char *, argv.count + 1);
    memcpy(words, argv.items, argv.count * sizeof *words);
    VECTOR_FREE(&argv);
    return words;
}

static uint64_t name_key_of(const Session *session, Str name) {
    return str_hash(secrets_mask_known(&session->secrets, name, session->arena));
}

/* Takes the file away, so that the next one shows that CTest has read the hook again. */
static bool take_names(Session *session) {
    const char *path = scratch_path(&session->suite.scratch, CTEST_NAMES);
    Buffer names = {0};
    Error ignored;
    bool found = file_read(path, LIMIT_WHOLE_INPUT_BYTES, &names, &ignored);
    session->known_count = 0;
    for (Str name, rest = buffer_str(&names); str_next_field(&rest, '\n', &name);
         session->known_count++)
        map_set(&session->known, name_key_of(session, name), 0);
    buffer_free(&names);
    unlink(path);
    return found || FAIL(session->error,
                         "CTest does not take its tests from %s, so covlap cannot measure them; "
                         "give --ctest the build that its options lead to",
                         session->folder);
}

/* A program that is only asked for its tests counts for none of them. */
static bool list_tests(Session *session, Ending *ending) {
    Suite *suite = &session->suite;
    const char *path = scratch_path(&suite->scratch, "list.json");
    Launch launch = {.argv = command_line(&suite->job, true, session->arena),
                     .variables = &(Variable){SUITE_VARIABLE, suite->scratch.folder},
                     .variable_count = 1,
                     .output = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600)};
    bool ok = (launch.output >= 0 || FAIL_ERRNO(session->error, "%s", path)) &&
              counts_run_without(suite->job.launcher, launch, ending, session->error) &&
              (ending->code == 0 || FAIL(session->error, "CTest could not list its tests")) &&
              take_names(session) &&
              ctest_list_read(path, &session->selected, session->arena, session->error);
    if (launch.output >= 0)
        close(launch.output);
    return ok;
}

/* Says how many tests are carried over. */
static bool plan_tests(Session *session, size_t *carried) {
    Suite *suite = &session->suite;
    VECTOR_EACH (CTestTest, test, &session->selected) {
        test_identify(&suite->job, &test->file, test->properties, session->arena);
        map_set(&session->chosen, str_hash(test->file.name), 0);
        test->runs = !test->disabled && test_must_run(&suite->job, &test->file);
    }
    ctest_add_dependent_tests(&suite->job, &session->selected);
    bool ok = true;
    VECTOR_EACH (CTestTest, test, &session->selected) {
        /* Only a test's own process can tell its cases, even in a dry run. */
        if (test->runs && is_dry_run(&suite->job) && (!suite->job.cases || test->judged_as_whole))
            test->runs = test_may_start(&suite->job, &test->file);
        if (test->runs) {
            ok = ok && suite_expect(suite, &test->file, test->program, !test->judged_as_whole,
                                    session->error);
        } else if (!test->disabled) {
            suite_keep(&suite->job, test->file.key);
            ok = ok && ctest_hook_hide(suite, test->name, session->error);
            ++*carried;
        }
    }
    return ok;
}

static bool run_tests(Session *session, Ending *ending) {
    Suite *suite = &session->suite;
    const Launch *settings = suite->job.settings;
    size_t count = settings ? settings->variable_count : 0;
    Variable *variables = ARENA_NEW(session->arena, Variable, count + 1);
    for (size_t i = 0; i < count; i++)
        variables[i] = settings->variables[i];
    variables[count] = (Variable){CTEST_LAUNCHER_VARIABLE, covlap_program(session->arena)};
    Launch launch = {.argv = command_line(&suite->job, false, session->arena),
                     .variables = variables,
                     .variable_count = count + 1,
                     .output = settings ? settings->output : 0,
                     .errors = settings ? settings->errors : 0};
    return suite_run(suite, &launch, ending, session->error) &&
           (ending->code != 0 || take_names(session));
}

/* Each line is NUMBER:NAME. A dashboard puts its tag in the file's name. */
static void read_failures(Session *session) {
    glob_t found = {0};
    Buffer pattern = {0}, text = {0};
    Error ignored;
    for (const char *c = session->folder; *c; c++)
        buffer_format(&pattern, "\\%c", *c);
    buffer_add_text(&pattern, "/Testing/Temporary/LastTestsFailed*.log");
    glob(buffer_text(&pattern), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (file_modified(found.gl_pathv[i]) + 1 >= session->suite.start &&
            file_read(found.gl_pathv[i], LIMIT_WHOLE_INPUT_BYTES, &text, &ignored))
            for (Str line, number, name, rest = buffer_str(&text); str_next_line(&rest, &line);)
                if (str_cut(line, ':', &number, &name))
                    map_set(&session->failed, name_key_of(session, name), 0);
    globfree(&found);
    buffer_free(&pattern);
    buffer_free(&text);
}

static TestVerdict judge(void *context, const TestFile *test) {
    const Session *session = context;
    bool knows = session->suite.ending.code == 0 || session->failed.count > 0;
    if (!knows || test->verdict == VERDICT_KILLED || !str_equal(test->name, runner_name(test)))
        return (TestVerdict)test->verdict;
    return !map_has(&session->failed, str_hash(test->name)) ? VERDICT_PASSED : VERDICT_FAILED;
}

/* It was selected and did not run, or the project no longer has it. */
static bool is_gone(void *context, const TestFile *test) {
    const Session *session = context;
    uint64_t name = str_hash(runner_name(test));
    return map_has(&session->chosen, name) ||
           (strcmp(session->folder, session->suite.job.build) == 0 &&
            !map_has(&session->known, name));
}

/* If CTest passed, then all its tests ran. */
static bool check_all_stored(Session *session, Ending ending) {
    const Job *job = &session->suite.job;
    VECTOR_EACH (const CTestTest, test, &session->selected) {
        if (!test->runs || test->disabled || job->launcher->interrupted ||
            suite_has_run(job, started_key(test->name)))
            continue;
        if (ending.code == 0)
            return FAIL(session->error,
                        "CTest ran %.*s without covlap, so its counts are not stored",
                        STR_SHOWN(test->file.name));
        notices_add(job->notices, &not_run, 1, "%.*s", STR_SHOWN(test->file.name));
    }
    return true;
}

static bool run_session(Session *session, Ending *ending) {
    Suite *suite = &session->suite;
    size_t carried = 0, running = 0;
    if (!list_tests(session, ending) || !plan_tests(session, &carried) ||
        !suite_begin(suite, session->error))
        return false;
    SuiteOutcome outcome = {strcmp(session->folder, suite->job.build) == 0 &&
                                session->selected.count >= session->known_count,
                            "(outside CTest's tests)", is_gone, judge, session};
    VECTOR_EACH (const CTestTest, test, &session->selected)
        running += test->runs;
    if ((running > 0 || carried == 0) && !run_tests(session, ending))
        return false;
    if (ending->code != 0)
        read_failures(session);
    return suite_finish(suite, &outcome, session->error) && check_all_stored(session, *ending);
}

static bool ask_only(const Job *job, Ending *ending, Error *error) {
    Arena arena = {0};
    bool ok = counts_run_without(job->launcher, (Launch){.argv = command_line(job, false, &arena)},
                                 ending, error);
    arena_free(&arena);
    return ok;
}

bool launch_ctest(const Job *job, Ending *ending, Error *error) {
    if (only_asks(job->words))
        return ask_only(job, ending, error);
    Session session = {.error = error};
    if (!suite_open(&session.suite, job, error))
        return false;
    session.arena = &session.suite.scratch.arena;
    session.folder = test_folder(job, session.arena);
    secrets_learn_environment(&session.secrets);
    CTestHook hook;
    bool ok = ctest_hook_install(&hook, &session.suite, session.folder, error);
    if (ok) {
        ok = run_session(&session, ending);
        ctest_hook_remove(&hook);
    }
    VECTOR_FREE(&session.selected);
    map_free(&session.known);
    map_free(&session.chosen);
    map_free(&session.failed);
    secrets_free(&session.secrets);
    suite_close(&session.suite);
    return ok;
}
