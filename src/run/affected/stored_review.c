#include "run/affected/stored_review.h"

#include "base/file.h"
#include "base/number.h"
#include "base/parallel.h"
#include "run/affected/carry.h"
#include "run/identity.h"
#include "run/store.h"

/* Each thread compares the snapshots for itself, which pays only for many tests. */
enum { MAX_REVIEWERS = 8, TESTS_PER_REVIEWER = 64 };

typedef struct {
    SnapshotFile file;
    Carrier carrier; /* unless the file could not be read */
} Earlier;

typedef struct Reviewer {
    VECTOR(Earlier *) snapshots;
    Map by_state;
    Store store;
    Arena arena;
} Reviewer;

/* NULL if a snapshot cannot be had. */
static Carrier *carrier_from(const StoredReview *review, Reviewer *reviewer, Str state) {
    size_t index = map_index(&reviewer->by_state, str_hash(state), reviewer->snapshots.count);
    if (index >= reviewer->snapshots.count) {
        Earlier *earlier = ARENA_NEW(&reviewer->arena, Earlier, 1);
        VECTOR_PUSH(&reviewer->snapshots, earlier);
        const SnapshotFile *now = present_snapshot(review->present);
        if (now && present_read_earlier(review->present, state, &earlier->file))
            carrier_open(&earlier->carrier, &earlier->file, now, review->ignored_changes);
    }
    Carrier *carrier = &reviewer->snapshots.items[index]->carrier;
    return carrier->difference ? carrier : NULL;
}

static const char *doubt_about(const Job *job, const TestFile *stored) {
    if (stored->state.size == 0)
        return "its data was stored without a snapshot of the work tree";
    if (stored->verdict != VERDICT_PASSED)
        return "it was not seen to pass last time";
    if (stored->loss.size > 0)
        return "it lost counts last time";
    if (build_key(stored->root, stored->build) !=
        build_key(str_from(job->root), str_from(job->build)))
        return "its data is from another build folder";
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

static const char *carry_over(const StoredReview *review, Reviewer *reviewer, TestFile *stored,
                              Arena *arena) {
    const Present *present = review->present;
    const char *reason = doubt_about(review->job, stored);
    if (reason || (stored->flags & TEST_CARRIED_OVER && str_equal(stored->state, present->state)))
        return reason;
    Carrier *carrier = carrier_from(review, reviewer, stored->state);
    reason = carrier ? carrier_judge(carrier, stored) : "its snapshot is missing or damaged";
    if (reason || strcmp(present->stored, present->output) != 0)
        return reason;
    carrier_move(carrier, stored, arena);
    relocate(review->job, carrier, stored, arena);
    stored->state = present->state;
    stored->flags |= TEST_CARRIED_OVER;
    reviewer->store.folder = present->output;
    Error ignored; /* the test's own run will meet it again */
    return store_put(&reviewer->store, stored, &ignored) ? NULL : "its counts could not be stored";
}

typedef struct {
    StoredReview *review;
    size_t first; /* of the tests that are yet to be reviewed */
    Str prefix;
} Round;

static bool review_one(void *context, size_t index, unsigned worker, Error *error) {
    (void)error;
    const Round *round = context;
    ReviewedTest *test = &round->review->tests.items[round->first + index];
    Arena arena = {0};
    TestFile stored;
    test->reason = "it has no stored data";
    if (test_file_load(test->path, &arena, &stored)) {
        test->definition = stored.definition;
        test->other_variables = stored.other_variables;
        test->flags = stored.flags;
        test->reason =
            carry_over(round->review, &round->review->reviewers[worker], &stored, &arena);
    }
    test_file_free(&stored);
    arena_free(&arena);
    return true;
}

static size_t add_test(StoredReview *review, Str path) {
    size_t index = map_index(&review->by_path, str_hash(path), review->tests.count);
    if (index >= review->tests.count)
        VECTOR_PUSH(&review->tests, (ReviewedTest){.path = arena_copy(&review->arena, path).data});
    return index;
}

static void run_round(Round *round) {
    StoredReview *review = round->review;
    size_t count = review->tests.count - round->first;
    size_t jobs = LESSER(LESSER(parallel_default_jobs(), (size_t)MAX_REVIEWERS),
                         count / TESTS_PER_REVIEWER + 1);
    if (!review->reviewers)
        review->reviewers = ARENA_NEW(&review->arena, Reviewer, MAX_REVIEWERS);
    if (jobs > 1) /* so that the threads only read it */
        jobs = present_snapshot(review->present) ? jobs : 1;
    Error ignored;
    parallel_for((Workers){.jobs = (unsigned)jobs}, NULL, count, review_one, round, &ignored);
}

static void consider_file(void *context, Str path) {
    const Round *round = context;
    if (str_starts_with(path, round->prefix) && str_ends_with(path, STR(TEST_DATA_SUFFIX)))
        add_test(round->review, path);
}

void stored_review_ahead(StoredReview *review, Str prefix) {
    size_t count = review->prefixes.count;
    if (map_index(&review->prefixes, str_hash(prefix), count) != count)
        return;
    Round round = {review, review->tests.count, prefix};
    Error ignored;
    folder_walk(review->present->stored,
                &(FolderVisitor){.file = consider_file, .context = &round, .top_only = true},
                &ignored);
    run_round(&round);
}

ReviewedTest stored_review_test(StoredReview *review, const char *path) {
    Round round = {review, .first = review->tests.count};
    size_t index = add_test(review, str_from(path));
    if (index == round.first)
        run_round(&round);
    return review->tests.items[index];
}

void stored_review_free(StoredReview *review) {
    for (size_t i = 0; review->reviewers && i < MAX_REVIEWERS; i++) {
        Reviewer *reviewer = &review->reviewers[i];
        VECTOR_EACH (Earlier *const, earlier, &reviewer->snapshots) {
            if ((*earlier)->carrier.difference)
                carrier_close(&(*earlier)->carrier);
            snapshot_file_free(&(*earlier)->file);
        }
        VECTOR_FREE(&reviewer->snapshots);
        map_free(&reviewer->by_state);
        store_close(&reviewer->store);
        arena_free(&reviewer->arena);
    }
    VECTOR_FREE(&review->tests);
    map_free(&review->by_path);
    map_free(&review->prefixes);
    arena_free(&review->arena);
}
