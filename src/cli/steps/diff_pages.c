#include "cli/steps/diff.h"
#include "merge/join/join.h"

static const NoticeKind not_compared = {
    .id = "diff-not-compared",
    .cause = "the baseline's profile cannot be compared with the current one, so there is no "
             "page of differences",
    .remedy = "record the same event in both runs"};

/* Later runs come first: their lines are the likeliest to fit today's source. */
static void find_places(DiffLinks *links, const Diff *diff, const Dataset *linked) {
    for (size_t i = diff->sides.count; linked && i-- > 0;) {
        const DiffSide *side = &diff->sides.items[i];
        if (!side->event || linked->coverage.files.count == 0)
            continue;
        Dataset both = *linked;
        both.profile = side->input.dataset->profile;
        ProfileJoin join = join_profile(&both, side->event);
        diff_links_add_join(links, diff, &join);
        profile_join_free(&join);
    }
    for (size_t i = diff->sides.count; diff->kind == DIFF_PROFILES && i-- > 0;)
        diff_links_add_frames(links, diff, diff->sides.items[i].input.dataset->profile);
}

void diff_pages(Run *run, Site *site, const Dataset *linked, DiffPage content) {
    DiffLinks links = {.site = site, .sources = run->sources};
    find_places(&links, content.diffs->items[0], linked);
    diff_add_page(&links, content);
    diff_links_free(&links);
}

void report_add_diff(Run *run, const Dataset *baseline, const Dataset *current, Site *site) {
    if (!baseline->profile || !current->profile)
        return;
    const TextList *names = &run->arguments->values[OPT_BASELINE];
    const char *event = option_text(run->arguments, OPT_EVENT, NULL);
    DiffInput inputs[] = {{names->count == 1 ? names->items[0] : "the baseline", baseline, event},
                          {"this run", current, event}};
    DiffOptions options = {.names = run->names, .order = 1};
    Diffs diffs = {0};
    Error error;
    if (diffs_build(&diffs, &options, DIFF_PROFILES, inputs, COUNT_OF(inputs), run->notices,
                    &error))
        diff_pages(run, site, current, (DiffPage){.diffs = &diffs});
    else
        notices_add(run->notices, &not_compared, 1, "%s", error.message);
    diffs_free(&diffs);
}
