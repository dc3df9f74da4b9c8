#include "cli/steps/publish.h"

#include "base/number.h"
#include "base/output.h"
#include "base/path.h"
#include "cli/load.h"
#include "emit/digest.h"
#include "emit/gaps/annotations.h"
#include "emit/gaps/formats.h"

/* One --also. At most one of the formats is set. */
typedef struct {
    const ExportFormat *export;
    const DigestFormat *digest;
    bool annotations;
    const char *path; /* NULL if there is none */
} Extra;

static Extra extra_at(const Run *run, size_t index) {
    Str name, path;
    if (!str_cut(str_from(run->arguments->values[OPT_ALSO].items[index]), '=', &name, &path) ||
        path.size == 0)
        return (Extra){0};
    Extra extra = {.export = export_format_named(name),
                   .annotations = str_equal(name, STR("github")),
                   .path = path.data};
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
    buffer_add_text(&names, ", github");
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
    Status status = STATUS_DONE;
    for (size_t i = 0; status == STATUS_DONE && i < extra_count(run); i++) {
        Extra extra = extra_at(run, i);
        if (!extra.export && !extra.digest && !extra.annotations)
            status = refuse_extra(run, i);
        else if (!claim_path(run, &seen, extra.path))
            status = run_usage(run, "%s is named for two outputs", extra.path);
    }
    map_free(&seen);
    return status;
}

static bool write_digest(Run *run, const Publication *publication, Extra extra) {
    Digest digest = {.title = option_text(run->arguments, OPT_TITLE, NULL),
                     .templates = option_text(run->arguments, OPT_TEMPLATES, NULL),
                     .totals = run_totals(run, &publication->dataset->coverage),
                     .change = publication->change,
                     .gaps = publication->gaps,
                     .failed_gates = buffer_str(&run->failed_gates)};
    Tally lines = digest.totals.of[METRIC_LINES];
    digest.notices = run->notices;
    digest.level = site_level(publication->site, percent_of(lines.hit, lines.found));
    Buffer text = {0};
    bool ok = load_require_coverage(run, publication->dataset) &&
              digest_render(&text, extra.digest, &digest, &run->error) &&
              output_replace(extra.path, buffer_str(&text), &run->error);
    buffer_free(&text);
    return ok;
}

static bool write_annotations(Run *run, const Publication *publication, const char *path) {
    Buffer text = {0};
    annotations_write_github(
        &text, (Annotations){publication->gaps, publication->change, MAX_ANNOTATIONS});
    bool ok = output_replace(path, buffer_str(&text), &run->error);
    buffer_free(&text);
    return ok;
}

static bool write_extra(Run *run, const Publication *publication, Extra extra) {
    if (extra.annotations)
        return write_annotations(run, publication, extra.path);
    if (extra.digest)
        return write_digest(run, publication, extra);
    Export export = export_from_options(run, publication->dataset, extra.path);
    return export_write(extra.export, &export, &run->error);
}

bool publish_write(Run *run, const Publication *publication) {
    for (size_t i = 0; i < extra_count(run); i++)
        if (!write_extra(run, publication, extra_at(run, i)))
            return false;
    return true;
}

Export export_from_options(const Run *run, const Dataset *dataset, const char *path) {
    const Arguments *arguments = run->arguments;
    return (Export){
        .dataset = dataset,
        .path = str_equal(str_from(path), STR("-")) ? NULL : path,
        .root = name_str(run->root),
        .date = run->date,
        .workers = run->workers,
        .notices = run->notices,
        .event = option_text(arguments, OPT_EVENT, NULL),
        .split_size = option_quantity(arguments, OPT_SPLIT_SIZE),
        .relative = option_given(arguments, OPT_RELATIVE),
        .tests = option_given(arguments, OPT_TESTS) && !arguments->tests_implied,
        .fold_instances = option_given(arguments, OPT_FOLD_INSTANCES),
    };
}
