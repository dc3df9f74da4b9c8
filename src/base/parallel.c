#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/number.h"

enum { FIRST_BAR_MS = 200, NEXT_BAR_MS = 80, BAR_WIDTH = 30, STACK_BYTES = 8 << 20 };

typedef struct {
    ParallelTask *task;
    void *context;
    size_t count;
    const char *label; /* NULL: no bar */
    cpu_set_t allowed;
    atomic_size_t next;
    pthread_mutex_t lock; /* guards the rest */
    size_t failed_index;
    Error *error;
    size_t done;
    int64_t bar_due_ms;
    bool bar_drawn;
} Loop;

typedef struct {
    Loop *loop;
    unsigned index;
    pthread_t thread;
} Worker;

static void advance_bar(Loop *loop) {
    pthread_mutex_lock(&loop->lock);
    loop->done++;
    if (now_ms() >= loop->bar_due_ms) {
        int filled = (int)(loop->done * BAR_WIDTH / loop->count);
        fprintf(stderr, "\r%s [%.*s%*s] %zu/%zu", loop->label, filled,
                "##############################", BAR_WIDTH - filled, "", loop->done, loop->count);
        loop->bar_due_ms = now_ms() + NEXT_BAR_MS;
        loop->bar_drawn = true;
    }
    pthread_mutex_unlock(&loop->lock);
}

static void record_failure(Loop *loop, size_t index, const Error *error) {
    atomic_store(&loop->next, loop->count);
    pthread_mutex_lock(&loop->lock);
    if (index < loop->failed_index) {
        loop->failed_index = index;
        *loop->error = *error;
    }
    pthread_mutex_unlock(&loop->lock);
}

static void work(const Worker *worker) {
    Loop *loop = worker->loop;
    Error error;
    error.message[0] = '\0';
    memory_ask_huge_pages();
    for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;) {
        if (!loop->task(loop->context, index, worker->index, &error))
            record_failure(loop, index, &error);
        else if (loop->label != NULL)
            advance_bar(loop);
    }
}

static void *start_work(void *argument) {
    const Worker *worker = argument;
    sched_setaffinity(0, sizeof worker->loop->allowed, &worker->loop->allowed);
    work(worker);
    return NULL;
}

/* In a virtual machine, a new thread often waits behind its parent for milliseconds while another
 * processor is idle. So threads start elsewhere, and may then go anywhere. */
static void start_elsewhere(pthread_attr_t *attributes, cpu_set_t *allowed) {
    if (sched_getaffinity(0, sizeof *allowed, allowed) != 0 || CPU_COUNT(allowed) < 2)
        return;
    cpu_set_t others = *allowed;
    CPU_CLR((size_t)sched_getcpu(), &others);
    pthread_attr_setaffinity_np(attributes, sizeof others, &others);
}

bool parallel_for(Workers workers, const char *label, size_t count, ParallelTask *task,
                  void *context, Error *error) {
    Loop loop = {.task = task,
                 .context = context,
                 .count = count,
                 .label = workers.progress ? label : NULL,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .failed_index = SIZE_MAX,
                 .error = error,
                 .bar_due_ms = now_ms() + FIRST_BAR_MS};
    Worker team[PARALLEL_MAX_JOBS] = {{.loop = &loop}};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES); /* the demangler works on the stack */
    size_t wanted = LESSER(workers.jobs, count);
    if (wanted > 1)
        start_elsewhere(&attributes, &loop.allowed);
    unsigned started = 1;
    /* If the system refuses a thread, those that it gave do the work. */
    for (; started < wanted; started++) {
        team[started] = (Worker){.loop = &loop, .index = started};
        if (pthread_create(&team[started].thread, &attributes, start_work, &team[started]) != 0)
            break;
    }
    pthread_attr_destroy(&attributes);
    work(&team[0]);
    while (--started > 0)
        pthread_join(team[started].thread, NULL);
    if (loop.bar_drawn)
        fputs("\r\033[K", stderr);
    pthread_mutex_destroy(&loop.lock);
    return loop.failed_index == SIZE_MAX;
}

typedef struct {
    ParallelStep *steps[2];
    void *context;
} Pair;

static bool take_step(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const Pair *pair = context;
    pair->steps[index](pair->context);
    return true;
}

void parallel_both(Workers workers, ParallelStep *first, ParallelStep *second, void *context) {
    parallel_for(workers, NULL, 2, take_step, &(Pair){{first, second}, context}, &(Error){0});
}

unsigned parallel_default_jobs(void) {
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        processors = CPU_COUNT(&allowed);
    return (unsigned)GREATER(1, LESSER(processors, PARALLEL_MAX_JOBS));
}
