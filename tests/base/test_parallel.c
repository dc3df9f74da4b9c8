/* The loop, and the two structures that its tasks share without a lock of their own. */
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/name.h"
#include "base/notice.h"
#include "base/parallel.h"
#include "support.h"

enum { JOBS = 4, TASKS = 2000 };

static bool run_tasks(ParallelTask *task, void *context, Error *error) {
    return parallel_for((Workers){.jobs = JOBS}, NULL, TASKS, task, context, error);
}

typedef struct {
    atomic_uint arrived;
    atomic_bool busy[JOBS];
    unsigned runs[TASKS];
} Tally;

/* The first tasks wait for each other, so the loop ends only if they all run at once. */
static bool count_run(void *context, size_t index, unsigned worker, Error *error) {
    Tally *tally = context;
    if (worker >= JOBS || atomic_exchange(&tally->busy[worker], true))
        return FAIL(error, "worker %u is not free", worker);
    atomic_fetch_add(&tally->arrived, 1);
    while (atomic_load(&tally->arrived) < JOBS)
        sched_yield();
    tally->runs[index]++;
    atomic_store(&tally->busy[worker], false);
    return true;
}

Test(parallel, each_task_runs_once_on_a_free_worker) {
    Tally tally = {0};
    Error error;
    cr_assert(run_tasks(count_run, &tally, &error), "%s", error.message);
    for (size_t i = 0; i < TASKS; i++)
        cr_assert_eq(tally.runs[i], 1);
}

typedef struct {
    Tally tally;
    atomic_uint confined;
    int processors;
} Freedom;

static bool count_confined(void *context, size_t index, unsigned worker, Error *error) {
    Freedom *freedom = context;
    freedom->confined += (int)parallel_default_jobs() != freedom->processors;
    return count_run(&freedom->tally, index, worker, error);
}

/* A test that a task starts inherits its processors. */
Test(parallel, tasks_may_use_every_processor_that_the_caller_may) {
    Freedom freedom = {.processors = (int)parallel_default_jobs()};
    Error error;
    cr_assert(run_tasks(count_confined, &freedom, &error), "%s", error.message);
    cr_expect_eq(freedom.confined, 0);
}

static void count_first(void *counts) {
    ((int *)counts)[0]++;
}

static void count_second(void *counts) {
    ((int *)counts)[1]++;
}

Test(parallel, both_steps_are_taken_once_with_any_number_of_jobs) {
    for (unsigned jobs = 1; jobs <= JOBS; jobs++) {
        int counts[2] = {0};
        parallel_both((Workers){.jobs = jobs}, count_first, count_second, counts);
        cr_expect(counts[0] == 1 && counts[1] == 1);
    }
}

static bool fail_late_then_early(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker;
    atomic_uint *failures = context;
    if (index < 100)
        return true;
    while (index == 100 && atomic_load(failures) == 0)
        sched_yield();
    atomic_fetch_add(failures, 1);
    return FAIL(error, "task %zu", index);
}

Test(parallel, the_lowest_failure_is_reported_and_no_more_tasks_start) {
    atomic_uint failures = 0;
    Error error;
    cr_assert_not(run_tasks(fail_late_then_early, &failures, &error));
    EXPECT_TEXT(str_from(error.message), "task 100");
    cr_expect_leq(atomic_load(&failures), JOBS);
}

typedef struct {
    NamePool *pool;
    const Name *names[TASKS];
} Interning;

static bool intern_one(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker, (void)error;
    Interning *interning = context;
    char text[24];
    snprintf(text, sizeof text, "%zu", index / JOBS);
    interning->names[index] = name_intern(interning->pool, str_from(text));
    return true;
}

Test(parallel, threads_get_one_name_for_one_text) {
    Interning interning = {.pool = name_pool_new()};
    Error error;
    cr_assert(run_tasks(intern_one, &interning, &error));
    for (size_t i = 0; i < TASKS; i++) {
        const Name *name = interning.names[i];
        uint64_t number;
        cr_assert(str_to_u64(str_from(name->text), &number) && number == i / JOBS &&
                  name_find(interning.pool, name_str(name)) == name);
    }
    cr_expect_null(name_find(interning.pool, STR("1\0")));
    name_pool_free(interning.pool);
}

static bool raise_notice(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker, (void)error;
    static const NoticeKind kinds[] = {{.id = "zebra"}, {.id = "ant"}, {.id = "never"}};
    notices_add(context, &kinds[index % 2], 3, "%04zu", (TASKS - 1 - index) / JOBS);
    notices_add(context, &kinds[2], 0, "none");
    return true;
}

Test(parallel, notices_are_ordered_whoever_raises_them_first) {
    Notices *raised = notices_new(), *all = notices_new();
    Error error;
    cr_assert(run_tasks(raise_notice, raised, &error));
    notices_absorb(all, raised);
    cr_expect_eq(notices_list(raised)->count, 0);
    Buffer seen = {0};
    VECTOR_EACH (const Notice, notice, notices_list(all))
        buffer_format(&seen, "%s %zu %s-%s;", notice->kind->id, notice->count, notice->examples[0],
                      notice->examples[notice->example_count - 1]);
    EXPECT_WRITTEN(&seen, "ant 3000 0000-0019;zebra 3000 0000-0019;");
    notices_free(raised);
    notices_free(all);
}
