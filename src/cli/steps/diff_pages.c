#include "cli/steps/diff.h"
#include "cli/steps/join.h"

static const NoticeKind not_compared = {
    .id = "diff-not-compared",
    .cause = "the baseline's profile cannot be compared with the current one, so there is no "
             "page of differences",
    .remedy = "record the same event in both runs"};

/* Later runs come first: their lines are the likeliest to fit today's source. */
static DiffLinks find_links(Run *run, Site *site, const Diff *diff, const Dataset *linked) {
    DiffLinks links = {.site = site};
    for (size_t i = diff->sides.count; i-- > 0;) {
        const DiffSide *side = &diff->sides.items[i];
        if (!side->event)
            continue;
        ProfileJoin join = join_for_places(run, side->input.dataset->profile, side->event, linked);
        diff_places_add(&links.places, diff, &join);
        profile_join_free(&join);
    }
    return links;
}

void diff_pages(Run *run, Site *site, const Dataset *linked, DiffPage content) {
    DiffLinks links = find_links(run, site, content.diffs->items[0], linked);
    diff_add_page(&links, content);
    diff_places_free(&links.places);
}

const Value *diff_flame_of_inputs(Run *run, Site *site, const Dataset *linked, DiffInput base,
                                  DiffInput other) {
    DiffOptions options = {.names = run->names, .order = 1};
    Diffs diffs = {0};
    Notices *unheard = notices_new();
    Error error;
    const Value *value = NULL;
    if (diffs_build(&diffs, &options, DIFF_PROFILES, (DiffInput[]){base, other}, 2, unheard,
                    &error)) {
        DiffLinks links = find_links(run, site, diffs.items[0], linked);
        value = diff_flame(&links, diffs.items[0], 1);
        diff_places_free(&links.places);
    }
    diffs_free(&diffs);
    notices_free(unheard);
    return value;
}

/* A report has no --sort, so it pairs a renamed program's functions by itself. */
static bool is_renamed(DiffOptions options, const DiffInput *inputs) {
    Diffs diffs = {0};
    Notices *unheard = notices_new();
    Error error;
    bool renamed = diffs_build(&diffs, &options, DIFF_PROFILES, inputs, 2, unheard, &error) &&
                   diffs.items[0]->sides.items[1].new_module;
    diffs_free(&diffs);
    notices_free(unheard);
    return renamed;
}

void report_add_diff(Run *run, const Dataset *baseline, const Dataset *current, Site *site) {
    if (!baseline->profile || !current->profile)
        return;
    const TextList *names = &run->arguments->values[OPT_BASELINE];
    const char *event = option_text(run->arguments, OPT_EVENT, NULL);
    DiffInput inputs[] = {{names->count == 1 ? names->items[0] : "the baseline", baseline, event},
                          {"this run", current, event}};
    DiffOptions options = {.names = run->names, .order = 1};
    if (is_renamed(options, inputs))
        options.grouping = (DiffGrouping){{DIFF_BY_SYMBOL}, 1};
    Diffs diffs = {0};
    Error error;
    if (diffs_build(&diffs, &options, DIFF_PROFILES, inputs, COUNT_OF(inputs), run->notices,
                    &error))
        diff_pages(run, site, current, (DiffPage){.diffs = &diffs});
    else
        notices_add(run->notices, &not_compared, 1, "%s", error.message);
    diffs_free(&diffs);
}
