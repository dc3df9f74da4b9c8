#include "cli/steps/review.h"

#include "base/file.h"
#include "base/output.h"
#include "base/path.h"
#include "emit/gaps/formats.h"
#include "read/accepted.h"

static const NoticeKind stale_entry = {
    .id = "stale-accepted-gap",
    .cause = "accepted gaps no longer apply: the code is covered now, has changed, or is gone",
    .remedy = "delete their entries, or write the file again with --write-accepted",
};

static bool read_accepted(Run *run, const char *path, Accepted *accepted) {
    Input *input = input_open(path, &run->error);
    if (!input)
        return false;
    return input_finish(input, accepted_read(input, accepted, &run->error), &run->error);
}

bool review_read(Run *run, Review *review) {
    *review = (Review){.path = option_text(run->arguments, OPT_ACCEPTED, NULL),
                       .write_path = option_text(run->arguments, OPT_WRITE_ACCEPTED, NULL)};
    return (!review->path || read_accepted(run, review->path, &review->accepted)) &&
           (!review->write_path || !is_regular_file(review->write_path) ||
            read_accepted(run, review->write_path, &review->overwritten));
}

static void note_omitted_files(const Run *run, const Dataset *dataset, Map *names) {
    VECTOR_EACH (const OmittedFile, file, &dataset->omitted) {
        Str name = name_str(file->path);
        path_is_within(name, name_str(run->root), &name);
        map_set(names, str_hash(name), 0);
    }
}

/* Copies the entries of `from` that still apply to `kept`. One for a file that the filters left out
 * cannot be judged, and stays. */
static void keep_applicable(Run *run, const Dataset *dataset, const GapList *all,
                            const Accepted *from, Accepted *kept, const char *report_as) {
    if (from->entries.count == 0)
        return;
    bool *found = allocate_zeroed(from->entries.count, sizeof(bool));
    VECTOR_EACH (const Gap, gap, &all->gaps) {
        const AcceptedGap *entry = accepted_find(from, gap->id);
        if (entry)
            found[entry - from->entries.items] = true;
    }
    Map omitted = {0};
    note_omitted_files(run, dataset, &omitted);
    VECTOR_EACH (const AcceptedGap, entry, &from->entries)
        if (found[entry - from->entries.items] ||
            map_get(&omitted, str_hash(accepted_file(entry))) != MAP_ABSENT)
            *accepted_entry(kept, entry->id) = *entry;
        else if (report_as)
            notices_add(run->notices, &stale_entry, 1, "%s: %s %.*s", report_as, entry->id,
                        STR_SHOWN(entry->description));
    map_free(&omitted);
    free(found);
}

void review_check(Run *run, Review *review, const Dataset *dataset, const GapList *all) {
    keep_applicable(run, dataset, all, &review->accepted, &review->next, review->path);
    keep_applicable(run, dataset, all, &review->overwritten, &review->next,
                    review->path ? NULL : review->write_path);
}

bool review_write(Run *run, Review *review, const GapList *gaps) {
    if (!review->write_path)
        return true;
    Accepted *next = &review->next;
    VECTOR_EACH (const Gap, gap, &gaps->gaps) {
        AcceptedGap *entry = accepted_entry(next, gap->id);
        accepted_describe(entry, gap, &next->arena);
        const AcceptedGap *known = accepted_find(&review->accepted, gap->id);
        if (known && entry->reason.size == 0)
            entry->reason = known->reason;
    }
    next->last_comments = review->overwritten.last_comments;
    Buffer text = {0};
    accepted_write(&text, next);
    bool ok =
        run_check_strict(run) && output_replace(review->write_path, buffer_str(&text), &run->error);
    buffer_free(&text);
    return ok;
}

void review_free(Review *review) {
    accepted_free(&review->accepted);
    accepted_free(&review->overwritten);
    accepted_free(&review->next);
}
