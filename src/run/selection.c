#include "run/selection.h"

#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/output.h"
#include "base/scratch.h"
#include "run/affected/decisions.h"
#include "run/affected/stored_review.h"
#include "run/ctest_hook.h"
#include "run/identity.h"
#include "run/listener.h"
#include "run/suite.h"

struct Selection {
    SelectionOptions options;
    Arena arena;
    Scratch scratch;       /* open with --affected, except in a member */
    const char *decisions; /* the file that every process of the run notes them in */
    const char *stored;    /* in a dry run, the real output; else NULL */
    /* For one output folder, as each repeat has its own: */
    const char *output;
    Present present;
    StoredReview review;
};

#define SHARED_FILE "selection"
enum { SHARED_STATE, SHARED_DECISIONS, SHARED_STORED, SHARED_GLOBS };

static void forget_output(Selection *selection) {
    stored_review_free(&selection->review);
    present_free(&selection->present);
}

static void use_output(Selection *selection, const Job *job) {
    if (!selection->output || strcmp(selection->output, job->output) != 0) {
        forget_output(selection);
        const char *output = arena_copy(&selection->arena, str_from(job->output)).data;
        selection->output = output;
        selection->present =
            (Present){output, .stored = selection->stored ? selection->stored : output};
        selection->review = (StoredReview){&selection->present,
                                           .ignored_changes = &selection->options.ignored_changes};
    }
    selection->review.job = job;
}

static void join_suite(Selection *selection, const Job *job) {
    Arena *arena = &selection->arena;
    Buffer bytes = {0};
    Error ignored;
    selection->options = (SelectionOptions){0};
    if (file_read(arena_format(arena, "%s/" SHARED_FILE, job->suite).data, LIMIT_WHOLE_INPUT_BYTES,
                  &bytes, &ignored) &&
        str_count_byte(buffer_str(&bytes), '\0') >= SHARED_GLOBS) {
        const char **words = words_from_list(buffer_str(&bytes), arena);
        selection->decisions = words[SHARED_DECISIONS];
        selection->stored = words[SHARED_STORED][0] ? words[SHARED_STORED] : NULL;
        selection->options = (SelectionOptions){
            selection->decisions[0] != '\0',
            selection->stored != NULL,
            {words + SHARED_GLOBS, str_count_byte(buffer_str(&bytes), '\0') - SHARED_GLOBS, 0}};
        use_output(selection, job);
        present_adopt(&selection->present, words[SHARED_STATE]);
    }
    buffer_free(&bytes);
}

bool selection_open(Job *job, SelectionOptions options, Error *error) {
    Selection *selection = job->selection = allocate_zeroed(1, sizeof *selection);
    selection->options = options;
    if (job->suite)
        join_suite(selection, job);
    if (job->suite || !options.affected)
        return true;
    if (!scratch_open(&selection->scratch, error))
        return false;
    selection->decisions = scratch_path(&selection->scratch, "decisions");
    if (options.dry_run) {
        const char *real = file_real_path(&selection->arena, job->output);
        selection->stored = real ? real : "/dev/null";
        job->output = scratch_path(&selection->scratch, "output");
    }
    return true;
}

void selection_close(Selection *selection) {
    if (!selection)
        return;
    forget_output(selection);
    if (selection->scratch.folder)
        scratch_close(&selection->scratch);
    arena_free(&selection->arena);
    free(selection);
}

bool is_dry_run(const Job *job) {
    return job->selection->options.dry_run;
}

static Str protocol_of(const Job *job) {
    return str_from(job->suite ? getenv(PROTOCOL_VARIABLE) : NULL);
}

/* Under --affected: false in a member of a suite. */
static bool selection_is_own(const Job *job) {
    return job->selection->scratch.folder != NULL;
}

/* A suite's own process reviews all its tests at once, and a program's process all its cases. */
static ReviewedTest review_stored(const Job *job, const TestFile *test) {
    enum { KEY_BYTES = sizeof "-0123456789abcdef" - 1 };
    Selection *selection = job->selection;
    Str folder = str_from(selection->present.stored);
    Buffer path = {0};
    if (job->build && selection_is_own(job)) {
        stored_review_ahead(&selection->review, folder);
    } else if (runner_name(test).size < test->name.size) {
        keyed_path(&path, folder, runner_name(test), 0, "");
        stored_review_ahead(&selection->review, str_take(buffer_str(&path), path.size - KEY_BYTES));
    }
    ReviewedTest reviewed =
        stored_review_test(&selection->review, test_file_path(&path, folder, test));
    buffer_free(&path);
    return reviewed;
}

/* CTest gives its own verdicts, and a framework's status tells the truth about a case. */
bool test_needs_listener(const Job *job, const TestFile *test) {
    bool under_ctest = job->build && (selection_is_own(job) || getenv(CTEST_LAUNCHER_VARIABLE));
    return test->state.size > 0 && test->case_name.size == 0 && !under_ctest;
}

/* Gives the stored test's flags too. */
static const char *find_reason(const Job *job, const TestFile *test, uint64_t *flags) {
    if (job->selection->present.state.size == 0)
        return "the root is not in a git work tree";
    if (str_equal(protocol_of(job), STR("other")) ||
        (test->case_name.size > 0 && test->flags & TEST_JUDGED_BY_OUTPUT))
        return "its runner needs its output";
    ReviewedTest stored = review_stored(job, test);
    *flags = stored.flags;
    if (stored.definition != 0 && stored.definition != test->definition)
        return "its command, variables or properties changed";
    if (!stored.reason && !job->build && stored.other_variables != test->other_variables)
        return "the variables that its shell has set changed";
    if (!stored.reason && job->suite && !selection_is_own(job) && suite_has_run(job, test->key))
        return "another test of this run has the same name";
    if (!stored.reason && stored.flags & TEST_PRINTED_FAILURE)
        return "it printed a TAP failure last time";
    if (!stored.reason && !(stored.flags & TEST_OUTPUT_SEEN) && test_needs_listener(job, test) &&
        output_has_reader())
        return "its output may be judged, and covlap did not see it last time";
    return stored.reason;
}

bool test_must_run(const Job *job, TestFile *test) {
    Selection *selection = job->selection;
    use_output(selection, job);
    present_record(&selection->present, job, test->command);
    test->state = selection->present.state;
    test->flags |= protocol_of(job).size > 0 ? TEST_JUDGED_BY_OUTPUT : 0;
    if (!selection->options.affected)
        return true;
    uint64_t flags = 0;
    const char *reason = find_reason(job, test, &flags);
    decision_note(selection->decisions, reason ? DECISION_AFFECTED : DECISION_CARRIED, test,
                  reason);
    if (!reason && (flags | test->flags) & TEST_JUDGED_BY_OUTPUT &&
        (job->suite || !is_dry_run(job)))
        write_fully(STDOUT_FILENO, STR("1..1\nok 1 - not affected\n"));
    return reason != NULL;
}

bool test_may_start(const Job *job, const TestFile *test) {
    if (job->selection->options.affected)
        decision_note(job->selection->decisions, DECISION_STARTED, test, NULL);
    return !is_dry_run(job);
}

bool test_left_processes(const Job *job, const TestFile *test) {
    const Selection *selection = job->selection;
    return selection->options.affected && selection->present.state.size > 0 &&
           review_stored(job, test).flags & TEST_LEFT_PROCESSES;
}

/* Each member would otherwise compare the snapshots for itself. */
bool selection_share(const Job *job, Error *error) {
    Selection *selection = job->selection;
    Arena *arena = &selection->arena;
    use_output(selection, job);
    present_record(&selection->present, job, STR(""));
    if (selection->options.affected && !is_dry_run(job) && selection->present.state.size > 0)
        stored_review_ahead(&selection->review, str_from(selection->output));
    TextList words = {0};
    VECTOR_PUSH(&words, arena_copy(arena, selection->present.state).data);
    VECTOR_PUSH(&words, selection->decisions ? selection->decisions : "");
    VECTOR_PUSH(&words, selection->stored ? selection->stored : "");
    VECTOR_APPEND(&words, selection->options.ignored_changes.items,
                  selection->options.ignored_changes.count);
    VECTOR_PUSH(&words, NULL);
    Str list = list_from_words(words.items, arena);
    VECTOR_FREE(&words);
    return output_replace(arena_format(arena, "%s/" SHARED_FILE, job->suite).data, list, error);
}

Table selection_table(const Selection *selection) {
    return decisions_table(selection->scratch.folder ? selection->decisions : "");
}
