#include "cli/steps/publish.h"

#include <errno.h>
#include <unistd.h>

#include "base/number.h"
#include "base/output.h"
#include "base/path.h"
#include "cli/load.h"
#include "cli/steps/export.h"
#include "emit/digest.h"
#include "emit/history.h"
#include "emit/template/theme.h"
#include "read/history.h"

_Static_assert((int)HISTORY_METRICS == (int)METRIC_COUNT,
               "a new metric needs a new history version");

/* One --also. At most one of the formats is set. */
typedef struct {
    const ExportFormat *export;
    const DigestFormat *digest;
    const char *path; /* NULL if there is none */
} Extra;

static Extra extra_at(const Run *run, size_t index) {
    Str name, path;
    if (!str_cut(str_from(run->arguments->values[OPT_ALSO].items[index]), '=', &name, &path) ||
        path.size == 0)
        return (Extra){0};
    Extra extra = {.export = export_format_named(name), .path = path.data};
    for (size_t i = 0; digest_format_at(i); i++)
        if (str_equal(name, str_from(digest_format_at(i)->name)))
            extra.digest = digest_format_at(i);
    return extra;
}

static size_t extra_count(const Run *run) {
    return run->arguments->values[OPT_ALSO].count;
}

static Status refuse_extra(Run *run, size_t index) {
    Buffer names = {0};
    for (size_t i = 0; digest_format_at(i); i++)
        buffer_format(&names, ", %s", digest_format_at(i)->name);
    for (size_t i = 0; export_format_at(i); i++)
        buffer_format(&names, ", %s", export_format_at(i)->name);
    Status status =
        run_usage(run, "--also takes FORMAT=FILE, not '%s'; the formats are%s",
                  run->arguments->values[OPT_ALSO].items[index], buffer_text(&names) + 1);
    buffer_free(&names);
    return status;
}

/* Adds the path to those seen, and says whether it is new. */
static bool claim_path(Run *run, Map *seen, const char *path) {
    Buffer scratch = {0};
    const Name *name = name_intern(run->names, path_normalise(&scratch, STR(""), str_from(path)));
    buffer_free(&scratch);
    size_t next = seen->count;
    return map_index(seen, name_key(name), next) == next;
}

Status publish_check_usage(Run *run) {
    const char *history = option_text(run->arguments, OPT_HISTORY, "");
    if (strcmp(history, "-") == 0)
        return run_usage(run, "--history needs a file, since it is both read and written");
    Map seen = {0};
    claim_path(run, &seen, history);
    Status status = export_check_usage(run);
    for (size_t i = 0; status == STATUS_DONE && i < extra_count(run); i++) {
        Extra extra = extra_at(run, i);
        if (!extra.export && !extra.digest)
            status = refuse_extra(run, i);
        else if (!claim_path(run, &seen, extra.path))
            status = run_usage(run, "%s is named for two outputs", extra.path);
    }
    map_free(&seen);
    return status;
}

static Totals totals_of_run(const Run *run, const Dataset *dataset) {
    return totals_of_coverage(&dataset->coverage, option_given(run->arguments, OPT_FOLD_INSTANCES));
}

static bool read_history_file(const char *path, History *history, Error *error) {
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return true;
    Input *input = input_open(path, error);
    if (!input)
        return false;
    bool ok = history_read(input, history, error);
    ok = input_check(input, error) && ok;
    input_close(input);
    return ok;
}

bool publish_read_history(Run *run, const Dataset *dataset, History *history) {
    const char *path = option_text(run->arguments, OPT_HISTORY, NULL);
    if (!path)
        return true;
    if (!load_require_coverage(run, dataset) || !read_history_file(path, history, &run->error))
        return false;
    Totals totals = totals_of_run(run, dataset);
    HistoryEntry entry = {.time = (uint64_t)run->date};
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        entry.hit[metric] = totals.of[metric].hit;
        entry.found[metric] = totals.of[metric].found;
    }
    VECTOR_PUSH(history, entry);
    return true;
}

static bool write_history(Run *run, const History *history) {
    const char *path = option_text(run->arguments, OPT_HISTORY, NULL);
    if (!path)
        return true;
    Buffer text = {0};
    history_write(&text, history);
    bool ok = output_replace(path, buffer_str(&text), &run->error);
    buffer_free(&text);
    return ok;
}

static bool render_digest(Run *run, const DigestFormat *format, const Digest *digest, Buffer *out) {
    Theme theme = {0};
    bool ok = theme_load(&theme, option_text(run->arguments, OPT_TEMPLATES, NULL), &run->error);
    if (ok) {
        Arena arena = {0};
        Value *values = value_new_object(&arena);
        format->fill(values, digest);
        Renderer *renderer = renderer_new(theme.templates);
        ok = template_render(renderer, (Rendering){.template = format->template, .values = values},
                             out, &run->error);
        renderer_free(renderer);
        arena_free(&arena);
    }
    theme_free(&theme);
    return ok;
}

static bool write_digest(Run *run, const Publication *publication, Extra extra) {
    Digest digest = {.title = option_text(run->arguments, OPT_TITLE, NULL),
                     .totals = totals_of_run(run, publication->dataset),
                     .change = publication->change,
                     .gaps = publication->gaps,
                     .failed_gates = buffer_str(&run->failed_gates),
                     .notices = run->notices};
    Tally lines = digest.totals.of[METRIC_LINES];
    digest.level = site_level(publication->site, percent_of(lines.hit, lines.found));
    Buffer text = {0};
    bool ok = load_require_coverage(run, publication->dataset) &&
              render_digest(run, extra.digest, &digest, &text) &&
              output_replace(extra.path, buffer_str(&text), &run->error);
    buffer_free(&text);
    return ok;
}

static bool write_extra(Run *run, const Publication *publication, Extra extra) {
    if (extra.digest)
        return write_digest(run, publication, extra);
    Export export = export_from_options(run, publication->dataset, extra.path);
    return export_write(extra.export, &export, &run->error);
}

bool publish_write(Run *run, const Publication *publication) {
    for (size_t i = 0; i < extra_count(run); i++)
        if (!write_extra(run, publication, extra_at(run, i)))
            return false;
    return write_history(run, publication->history);
}
