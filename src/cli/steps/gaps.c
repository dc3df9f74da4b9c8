#include "cli/steps/gaps.h"

#include "analyze/gaps/find.h"
#include "analyze/gaps/select.h"
#include "base/file.h"
#include "base/output.h"
#include "base/path.h"
#include "cli/steps/join.h"
#include "emit/gaps/formats.h"
#include "emit/pages/gaps.h"
#include "read/accepted.h"

static const NoticeKind stale_entry = {
    .id = "stale-accepted-gap",
    .cause = "accepted gaps no longer apply: the code is covered now, has changed, or is gone",
    .remedy = "delete their entries, or write the file again with --write-accepted",
};

void gaps_plan(LoadPlan *plan) {
    plan->read.graphs = true;
}

static bool read_accepted(Run *run, const char *path, Accepted *accepted) {
    Input *input = input_open(path, &run->error);
    if (!input)
        return false;
    bool ok = accepted_read(input, accepted, &run->error);
    ok = input_check(input, &run->error) && ok;
    input_close(input);
    return ok;
}

static void note_omitted_files(const Run *run, const Dataset *dataset, Map *names) {
    VECTOR_EACH (const OmittedFile, file, &dataset->omitted) {
        Str name = name_str(file->path);
        path_is_within(name, name_str(run->root), &name);
        map_set(names, str_hash(name), 0);
    }
}

/* Copies the entries of `from` that still apply to `kept`. One for a file that the filters left out
 * cannot be judged, and stays. `all` is not narrowed in any way. */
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

static bool narrow(Run *run, const Change *change, GapList *gaps) {
    if (!option_given(run->arguments, OPT_ALL))
        gaps_drop_minor(gaps);
    if (change)
        gaps_keep_changed(gaps, change);
    Regex *regex;
    if (!regex_compile_any(&run->arguments->values[OPT_MATCH], &regex, &run->error))
        return false;
    if (regex)
        gaps_keep_matching(gaps, regex);
    regex_free(regex);
    return true;
}

/* What --accepted and --write-accepted hold. `next` borrows from the other two. */
typedef struct {
    const char *path, *write_path; /* either may be NULL */
    Accepted accepted, overwritten, next;
} Review;

static bool review_read(Run *run, Review *review) {
    return (!review->path || read_accepted(run, review->path, &review->accepted)) &&
           (!review->write_path || !is_regular_file(review->write_path) ||
            read_accepted(run, review->write_path, &review->overwritten));
}

static bool review_write(Run *run, Review *review, const GapList *gaps) {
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

static bool find_and_review(Run *run, const Dataset *dataset, const Change *change, Review *review,
                            GapList *gaps) {
    /* An entry may accept a minor gap, and must not look stale when those are not listed. */
    GapSearch search = {.coverage = &dataset->coverage,
                        .sources = dataset->sources,
                        .workers = run->workers,
                        .minor = option_given(run->arguments, OPT_ALL) || review->path ||
                                 review->write_path};
    gaps_find(&search, gaps);
    keep_applicable(run, dataset, gaps, &review->accepted, &review->next, review->path);
    keep_applicable(run, dataset, gaps, &review->overwritten, &review->next,
                    review->path ? NULL : review->write_path);
    if (!narrow(run, change, gaps) || (review->write_path && !review_write(run, review, gaps)))
        return false;
    gaps_drop_accepted(gaps, &review->accepted);
    return true;
}

static bool rank(Run *run, const Dataset *dataset, GapList *gaps) {
    ProfileJoin join = {0};
    bool ok = join_dataset(run, dataset, &join);
    if (ok)
        gaps_add_shares(gaps, &join);
    profile_join_free(&join);
    gaps_rank(gaps);
    return ok;
}

bool gaps_compute_changed(Run *run, const Dataset *dataset, const Change *change, GapList *gaps) {
    const Arguments *arguments = run->arguments;
    Review review = {.path = option_text(arguments, OPT_ACCEPTED, NULL),
                     .write_path = option_text(arguments, OPT_WRITE_ACCEPTED, NULL)};
    bool ok = review_read(run, &review) && find_and_review(run, dataset, change, &review, gaps) &&
              rank(run, dataset, gaps);
    accepted_free(&review.accepted);
    accepted_free(&review.overwritten);
    accepted_free(&review.next);
    size_t count = gaps->gaps.count;
    if (ok && count > 0 && option_given(arguments, OPT_FAIL_ON_GAPS))
        run_fail_gate(run, "--fail-on-gaps: %zu %s", count,
                      count == 1 ? "gap remains" : "gaps remain");
    return ok;
}

void report_add_gaps(Run *run, const GapList *gaps, Site *site) {
    gaps_add_pages(site, gaps, !option_given(run->arguments, OPT_NO_SOURCE));
}
