/* The files through which a suite and its tests talk. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/output.h"
#include "run/identity.h"
#include "run/suite.h"
#include "run/writer.h"

static const char *number_text(uint64_t number, Arena *arena) {
    return arena_format(arena, "%" PRIu64, number).data;
}

static uint64_t number_from(const char *text) {
    uint64_t number = 0;
    str_to_u64(str_from(text), &number);
    return number;
}

static bool write_words(const char *path, const char *const *words, Arena *arena, Error *error) {
    return output_replace(path, list_from_words(words, arena), error);
}

/* NULL unless the file holds that many. */
static const char **read_words(const char *path, size_t count, Arena *arena) {
    Buffer bytes = {0};
    Error ignored;
    const char **words = file_read(path, LIMIT_WHOLE_INPUT_BYTES, &bytes, &ignored) &&
                                 str_count_byte(buffer_str(&bytes), '\0') == count
                             ? words_from_list(buffer_str(&bytes), arena)
                             : NULL;
    buffer_free(&bytes);
    return words;
}

enum { SET_OUTPUT, SET_ROOT, SET_BUILD, SET_CASES, SET_JOBS, SET_REPEAT, SETTING_COUNT };

bool suite_write_settings(const Job *job, Arena *arena, Error *error) {
    const char *words[SETTING_COUNT + 1] = {
        [SET_OUTPUT] = job->output,
        [SET_ROOT] = job->root,
        [SET_BUILD] = job->build,
        [SET_CASES] = number_text(job->cases, arena),
        [SET_JOBS] = number_text(job->jobs, arena),
        [SET_REPEAT] = number_text(job->repeat, arena),
    };
    /* A link, so that no secret is written. */
    return (symlink(arena_format(arena, "/proc/%d/environ", getpid()).data,
                    arena_format(arena, "%s/" SUITE_ENVIRONMENT, job->suite).data) == 0 ||
            FAIL_ERRNO(error, "cannot write in %s", job->suite)) &&
           write_words(arena_format(arena, "%s/" SUITE_SETTINGS, job->suite).data, words, arena,
                       error);
}

bool suite_join(Job *job, Arena *arena) {
    const char *folder = getenv(SUITE_VARIABLE);
    const char **words = folder ? read_words(arena_format(arena, "%s/" SUITE_SETTINGS, folder).data,
                                             SETTING_COUNT, arena)
                                : NULL;
    if (!words)
        return false;
    /* The test gets its own. What covlap counts of itself, if it is built so, is not the suite's.
     */
    setenv("GCOV_PREFIX", "", 1);
    unsetenv("GCOV_PREFIX_STRIP");
    unsetenv("GCOV_ERROR_FILE");
    job->suite = folder;
    job->output = words[SET_OUTPUT];
    job->root = words[SET_ROOT];
    job->build = words[SET_BUILD];
    job->cases |= number_from(words[SET_CASES]);
    job->jobs = (unsigned)number_from(words[SET_JOBS]);
    job->repeat = number_from(words[SET_REPEAT]);
    return true;
}

static const char *path_for_key(const Job *job, const char *kind, uint64_t key, Arena *arena) {
    return arena_format(arena, "%s/%s-%016" PRIx64, job->suite, kind, key).data;
}

/* The expected test's `idleness` holds its program, and its `repeat` whether it may be divided. */
bool suite_expect(Suite *suite, const TestFile *test, const char *program, bool divisible,
                  Error *error) {
    TestFile expected = *test;
    expected.idleness = str_from(program);
    expected.repeat = divisible;
    return test_file_write(path_for_key(&suite->job, "expected", test->key, &suite->scratch.arena),
                           &expected, error);
}

bool suite_recall(const Job *job, TestFile *test, const char **program, bool *divisible,
                  Arena *arena) {
    TestFile expected;
    if (!test_file_load(path_for_key(job, "expected", test->key, arena), arena, &expected))
        return false;
    test->definition = expected.definition;
    test->state = expected.state;
    test->source = expected.source;
    test->line = expected.line;
    test->fixtures_needed = expected.fixtures_needed;
    test->fixtures_set_up = expected.fixtures_set_up;
    test->fixtures_cleaned_up = expected.fixtures_cleaned_up;
    *program = expected.idleness.size > 0 ? arena_copy(arena, expected.idleness).data : NULL;
    *divisible = expected.repeat;
    test_file_free(&expected);
    return true;
}

bool suite_hand_over(const char *folder, const TestFile *test, Arena *arena, Error *error) {
    return test_file_write(arena_format(arena, "%s/" SUITE_HANDED_OVER, folder).data, test, error);
}

/* As when CTest repeats a test, or two tests of one folder have the same name. */
static void add_earlier_counts(const Job *job, TestFile *test, Arena *arena) {
    Buffer path = {0};
    TestFile earlier;
    if (test_file_load(test_file_path(&path, str_from(job->output), test), arena, &earlier)) {
        VECTOR_APPEND(&test->objects, earlier.objects.items, earlier.objects.count);
        VECTOR_APPEND(&test->programs, earlier.programs.items, earlier.programs.count);
        VECTOR_APPEND(&test->profiles, earlier.profiles.items, earlier.profiles.count);
        earlier.profiles.count = 0;
        test->definition = key_extend(test->definition, STR("again")); /* no one command gives it */
        if (earlier.loss.size > 0 && (test->loss.size == 0 || test->flags & TEST_LOST_IN_CHILD)) {
            test->loss = earlier.loss;
            test->flags &= ~(uint64_t)TEST_LOST_IN_CHILD;
            test->flags |= earlier.flags & TEST_LOST_IN_CHILD;
        }
        test->verdict = GREATER(test->verdict, earlier.verdict);
        test->idleness = test_file_has_counts(test) ? STR("") : test->idleness;
    }
    test_file_free(&earlier);
    buffer_free(&path);
}

static int open_mark(const Job *job, uint64_t key, int flags) {
    Arena arena = {0};
    int mark = open(path_for_key(job, "ran", key, &arena), flags | O_CLOEXEC, 0600);
    arena_free(&arena);
    return mark;
}

/* The mark is empty for a test that was only carried over. */
bool suite_store(const Job *job, Store *store, TestFile *test, Arena *arena, Error *error) {
    int mark = open_mark(job, test->key, O_WRONLY | O_CREAT);
    if (mark < 0)
        return FAIL_ERRNO(error, "cannot write in %s", job->suite);
    flock(mark, LOCK_EX);
    if (lseek(mark, 0, SEEK_END) > 0)
        add_earlier_counts(job, test, arena);
    bool ok = store_put(store, test, error) &&
              (write_fully(mark, STR("\n")) || FAIL_ERRNO(error, "cannot write in %s", job->suite));
    close(mark);
    return ok;
}

static bool touch_mark(const Job *job, uint64_t key, int flags) {
    int mark = open_mark(job, key, flags);
    return mark >= 0 && close(mark) == 0;
}

void suite_keep(const Job *job, uint64_t key) {
    touch_mark(job, key, O_WRONLY | O_CREAT);
}

bool suite_has_run(const Job *job, uint64_t key) {
    return touch_mark(job, key, O_RDONLY);
}
