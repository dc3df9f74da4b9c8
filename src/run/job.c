#include "run/job.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/number.h"
#include "base/path.h"

static bool launch_in_folder(Job job, JobLauncher *launch, void *context, Ending *ending,
                             Error *error) {
    Buffer folder = {0};
    buffer_add_text(&folder, job.output);
    if (job.repeat > 0)
        buffer_format(&folder, "/%" PRIu64, job.repeat);
    char *output = NULL; /* tests may run in any folder */
    bool ok = folder_make(buffer_text(&folder), error) &&
              ((output = realpath(folder.data, NULL)) || FAIL_ERRNO(error, "%s", folder.data));
    job.output = output;
    ok = ok && launch(&job, context, ending, error);
    free(output);
    buffer_free(&folder);
    return ok;
}

bool launch_repeats(const Job *job, JobLauncher *launch, void *context, Ending *ending,
                    Error *error) {
    Job once = *job;
    bool ok = true;
    *ending = (Ending){0};
    for (uint64_t i = 1; ok && !job->launcher->interrupted && i <= GREATER(job->repeats, 1); i++) {
        Ending own = {0};
        once.repeat = job->repeats > 0 ? i : 0;
        ok = launch_in_folder(once, launch, context, &own, error);
        *ending = ending->code == 0 ? own : *ending;
    }
    return ok;
}

void job_each_other_run(const Job *job, OtherRunVisit *visit, void *context) {
    Str top = job->repeat > 0 ? path_folder(str_from(job->output)) : str_from(job->output);
    Buffer folder = {0};
    buffer_add(&folder, top);
    if (job->repeat > 0)
        visit(context, buffer_text(&folder), 0);
    for (uint64_t repeat = job->repeat + 1;; repeat++) {
        folder.size = top.size;
        buffer_format(&folder, "/%" PRIu64, repeat);
        if (!is_folder(buffer_text(&folder)))
            break;
        visit(context, folder.data, repeat);
    }
    buffer_free(&folder);
}
