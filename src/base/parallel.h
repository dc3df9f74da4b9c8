/* A loop whose iterations run on several threads. */
#ifndef COVLAP_BASE_PARALLEL_H
#define COVLAP_BASE_PARALLEL_H

#include "base/error.h"

enum { PARALLEL_MAX_JOBS = 256 };

typedef struct {
    unsigned jobs; /* 1 to PARALLEL_MAX_JOBS */
    bool progress; /* draw a bar on standard error while a labelled loop is slow */
} Workers;

/* `worker` is below Workers.jobs, and no two running tasks share one: use it to index scratch. */
typedef bool ParallelTask(void *context, size_t index, unsigned worker, Error *error);

/* Starts the tasks in index order. After a failure no more start, and the error is that of the
 * lowest failing index, as on one thread. `label` may be NULL. */
bool parallel_for(Workers workers, const char *label, size_t count, ParallelTask *task,
                  void *context, Error *error);

/* Two steps that do not depend on each other, side by side. */
typedef void ParallelStep(void *context);
void parallel_both(Workers workers, ParallelStep *first, ParallelStep *second, void *context);

unsigned parallel_default_jobs(void);

#endif
