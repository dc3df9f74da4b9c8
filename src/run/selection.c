#include "run/selection.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/output.h"
#include "base/scratch.h"
#include "run/affected/carry.h"
#include "run/affected/decisions.h"
#include "run/affected/present.h"
#include "run/identity.h"
#include "run/store.h"

/* An earlier snapshot. */
typedef struct {
    SnapshotFile file;
    Carrier carrier; /* unless the file could not be read */
} Past;

struct Selection {
    SelectionOptions options;
    pthread_mutex_t lock;
    Arena arena;
    Scratch scratch;       /* open with --affected, except in a member */
    const char *decisions; /* the file that every process of the run notes them in */
    const char *stored;    /* in a dry run, the real output; else NULL */
    /* For one output folder, as each repeat has its own: */
    const char *output;
    Present present;
    Store store;
    VECTOR(Past *) pasts;
    Map past_by_state;
};

#define SHARED_FILE "selection"
enum { SHARED_STATE, SHARED_DECISIONS, SHARED_STORED, SHARED_GLOBS };

static void forget_output(Selection *selection) {
    VECTOR_EACH (Past *const, past, &selection->pasts) {
        if ((*past)->carrier.difference)
            carrier_close(&(*past)->carrier);
        snapshot_file_free(&(*past)->file);
    }
    VECTOR_FREE(&selection->pasts);
    map_free(&selection->past_by_state);
    store_close(&selection->store);
    present_free(&selection->present);
}

static void use_output(Selection *selection, const Job *job) {
    if (selection->output && strcmp(selection->output, job->output) == 0)
        return;
    forget_output(selection);
    selection->output = arena_copy(&selection->arena, str_from(job->output)).data;
    selection->store = (Store){.folder = selection->output};
    selection->present =
        (Present){.output = selection->output,
                  .stored = selection->stored ? selection->stored : selection->output};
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
    pthread_mutex_init(&selection->lock, NULL);
    selection->options = options;
    if (job->suite)
        join_suite(selection, job);
    if (job->suite || !options.affected)
        return true;
    if (!scratch_open(&selection->scratch, error))
        return false;
    selection->decisions = scratch_path(&selection->scratch, "decisions");
    if (options.dry_run) {
        char *real = realpath(job->output, NULL);
        selection->stored = arena_copy(&selection->arena, str_from(real ? real : "/dev/null")).data;
        free(real);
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
    pthread_mutex_destroy(&selection->lock);
    free(selection);
}

bool is_dry_run(const Job *job) {
    return job->selection->options.dry_run;
}

/* NULL if the snapshot cannot be had. */
static Carrier *carrier_from(Selection *selection, Str state) {
    size_t index = map_index(&selection->past_by_state, str_hash(state), selection->pasts.count);
    if (index == selection->pasts.count) {
        Past *past = ARENA_NEW(&selection->arena, Past, 1);
        VECTOR_PUSH(&selection->pasts, past);
        const SnapshotFile *now = present_snapshot(&selection->present);
        if (now && present_read_earlier(&selection->present, state, &past->file))
            carrier_open(&past->carrier, &past->file, now, &selection->options.ignored_changes);
    }
    Carrier *carrier = &selection->pasts.items[index]->carrier;
    return carrier->difference ? carrier : NULL;
}

static const char *doubt_about(const TestFile *stored) {
    if (stored->state.size == 0)
        return "its data was stored without a snapshot of the work tree";
    if (stored->verdict != VERDICT_PASSED)
        return "it did not pass last time";
    if (stored->loss.size > 0)
        return "it lost counts last time";
    return stored->flags & TEST_MASKED ? "its secrets are masked, and may have changed" : NULL;
}

/* Gives a stored test the present's paths. */
static void relocate(const Job *job, const Carrier *carrier, TestFile *test, Arena *arena) {
    Str *const texts[] = {&test->command, &test->folder, &test->environment, &test->source};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] =
            relocated_text(&carrier->before->places, &carrier->now->places, *texts[i], arena);
    test->root = str_from(job->root);
    test->build = str_from(job->build);
}

/* Says why the test must run, or else brings its file up to date. */
static const char *carry_over(const Job *job, TestFile *stored, Arena *arena) {
    Selection *selection = job->selection;
    const char *reason = doubt_about(stored);
    if (reason ||
        (stored->flags & TEST_CARRIED_OVER && str_equal(stored->state, selection->present.state)))
        return reason;
    Carrier *carrier = carrier_from(selection, stored->state);
    reason = carrier ? carrier_judge(carrier, stored) : "its snapshot is missing or damaged";
    if (reason || selection->options.dry_run)
        return reason;
    carrier_move(carrier, stored, arena);
    relocate(job, carrier, stored, arena);
    stored->state = selection->present.state;
    stored->flags |= TEST_CARRIED_OVER;
    Error ignored; /* the test's own run will meet it again */
    return store_put(&selection->store, stored, &ignored) ? NULL : "its counts could not be stored";
}

static const char *find_reason(const Job *job, const TestFile *test, Arena *arena) {
    const Present *present = &job->selection->present;
    Buffer path = {0};
    TestFile stored;
    bool found =
        test_file_load(test_file_path(&path, str_from(present->stored), test), arena, &stored);
    const char *reason = present->state.size == 0 ? "the root is not in a git work tree"
                         : !found                 ? "it has no stored data"
                         : stored.version > 1 && stored.definition != test->definition
                             ? "its command, variables or properties changed"
                             : carry_over(job, &stored, arena);
    test_file_free(&stored);
    buffer_free(&path);
    return reason;
}

bool test_must_run(const Job *job, TestFile *test) {
    Selection *selection = job->selection;
    Arena arena = {0};
    pthread_mutex_lock(&selection->lock);
    use_output(selection, job);
    present_record(&selection->present, job, test->command);
    test->state = selection->present.state;
    const char *reason = selection->options.affected ? find_reason(job, test, &arena) : "";
    pthread_mutex_unlock(&selection->lock);
    if (selection->options.affected)
        decision_note(selection->decisions, reason ? DECISION_AFFECTED : DECISION_CARRIED, test,
                      reason);
    arena_free(&arena);
    return reason != NULL;
}

bool test_may_start(const Job *job, const TestFile *test) {
    if (job->selection->options.affected)
        decision_note(job->selection->decisions, DECISION_STARTED, test, NULL);
    return !is_dry_run(job);
}

bool test_left_processes(const Job *job, const TestFile *test) {
    Arena arena = {0};
    Buffer path = {0};
    TestFile stored;
    const char *folder = is_dry_run(job) ? job->selection->stored : job->output;
    bool left = test_file_load(test_file_path(&path, str_from(folder), test), &arena, &stored) &&
                stored.flags & TEST_LEFT_PROCESSES;
    test_file_free(&stored);
    buffer_free(&path);
    arena_free(&arena);
    return left;
}

static void carry_ahead(void *context, const char *path, TestFile *file) {
    (void)path;
    const Job *job = context;
    Arena arena = {0};
    if (file->name.size > 0 &&
        build_key(file->root, file->build) == build_key(str_from(job->root), str_from(job->build)))
        carry_over(job, file, &arena);
    arena_free(&arena);
}

/* Each member would otherwise compare the snapshots for itself. */
bool selection_share(const Job *job, Error *error) {
    Selection *selection = job->selection;
    Arena *arena = &selection->arena;
    use_output(selection, job);
    present_record(&selection->present, job, STR(""));
    if (selection->options.affected && !is_dry_run(job) && selection->present.state.size > 0)
        store_each(job->output, carry_ahead, (void *)job);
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
