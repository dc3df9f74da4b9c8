#include "cli/steps/history.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/output.h"
#include "base/path.h"
#include "cli/load.h"
#include "emit/history.h"
#include "read/history.h"

static bool read_history_file(const char *path, History *history, Error *error) {
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return true;
    Input *input = input_open(path, error);
    if (!input)
        return false;
    return input_finish(input, history_read(input, history, error), error);
}

bool history_load(Run *run, const Dataset *dataset, History *history) {
    const char *path = option_text(run->arguments, OPT_HISTORY, NULL);
    if (!path)
        return true;
    if (!load_require_coverage(run, dataset) || !read_history_file(path, history, &run->error))
        return false;
    Totals totals = run_totals(run, &dataset->coverage);
    HistoryEntry entry = {.time = (uint64_t)run->date};
    for (int metric = 0; metric < HISTORY_METRICS; metric++) {
        entry.hit[metric] = totals.of[metric].hit;
        entry.found[metric] = totals.of[metric].found;
    }
    VECTOR_PUSH(history, entry);
    return true;
}

/* Another run may have added a row since the file was loaded, so it is read again under a lock. */
bool history_save(Run *run, const History *history) {
    const char *path = option_text(run->arguments, OPT_HISTORY, NULL);
    if (!path)
        return true;
    Buffer text = {0};
    buffer_add(&text,
               path_folder(str_from(path)).size > 0 ? path_folder(str_from(path)) : STR("."));
    int lock = folder_make(buffer_text(&text), &run->error) ? folder_lock(buffer_text(&text)) : -1;
    History latest = {0};
    bool ok = read_history_file(path, &latest, &run->error);
    VECTOR_PUSH(&latest, VECTOR_LAST(history));
    text.size = 0;
    history_write(&text, &latest);
    ok = ok && output_replace(path, buffer_str(&text), &run->error);
    if (lock >= 0)
        close(lock);
    VECTOR_FREE(&latest);
    buffer_free(&text);
    return ok;
}
