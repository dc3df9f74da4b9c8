#include "cli/steps/overlap.h"

#include "cli/steps/join.h"
#include "emit/pages/overlap.h"
#include "merge/join/join.h"

static const NoticeKind zero_total = {
    .id = "overlap-zero-total",
    .cause = "inputs have no counts, so their similarity is not defined",
    .remedy = "check that the program ran, and --event and --cs",
};

static const NoticeKind nothing_shared = {
    .id = "overlap-nothing-shared",
    .cause = "pairs of inputs have no function in common",
    .remedy = "check that they are of one program; --path-map joins coverage of two checkouts",
    .expected = true,
};

static const NoticeKind not_compared = {
    .id = "overlap-not-compared",
    .cause = "baseline profiles cannot be compared, so the report has no overlap page",
    .remedy = "give profiles of one kind",
};

bool overlap_choose_events(Run *run, OverlapInput *inputs, size_t count) {
    const char *asked = option_text(run->arguments, OPT_EVENT, NULL);
    const ProfileEvent *chosen = NULL;
    bool missed = false;
    for (size_t i = 0; i < count && !chosen; i++) {
        if (inputs[i].dataset->profile) {
            chosen = profile_find_event(inputs[i].dataset->profile, asked, &run->error);
            missed = !chosen;
        }
    }
    if (!chosen)
        return !missed;

    char *base_name = str_duplicate(event_base_name(name_str(chosen->name)));
    bool ok = true;
    for (size_t i = 0; i < count && ok; i++) {
        const Profile *profile = inputs[i].dataset->profile;
        if (!profile)
            continue;
        const ProfileEvent *event = profile_find_event(profile, chosen->name->text, &run->error);
        event = event ? event : profile_find_event(profile, base_name, &run->error);
        /* Folded stacks and sample profiles have one event, whose name they do not know. */
        if (!event && (!asked || profile->events.count == 1))
            event = profile->events.items[0];
        inputs[i].event = event;
        ok = event != NULL;
    }
    free(base_name);
    return ok;
}

static bool compare_tested(Run *run, OverlapInput coverage, OverlapInput profile,
                           Overlap *overlap) {
    Dataset both = *coverage.dataset;
    both.profile = profile.dataset->profile;
    ProfileJoin join;
    if (!join_dataset(run, &both, &join))
        return false;
    overlap_measure_tested(overlap, coverage.name, profile.name, &join);
    profile_join_free(&join);
    return true;
}

static void add_notices(Run *run, const Overlap *overlap) {
    for (int side = overlap->method == OVERLAP_TESTED; side < RUN_SIDES; side++)
        if (overlap->total[side] == 0)
            notices_add(run->notices, &zero_total, 1, "%s", overlap->names[side]);
    if (overlap_has_similarity(overlap) && overlap->function_set.shared + overlap->mismatches == 0)
        notices_add(run->notices, &nothing_shared, 1, "%s and %s", overlap->names[BASE_RUN],
                    overlap->names[TEST_RUN]);
}

bool overlap_compare(Run *run, OverlapInput base, OverlapInput test, Overlap *overlap) {
    *overlap = (Overlap){0};
    bool ok;
    if (overlap_method(base.dataset, test.dataset) != OVERLAP_TESTED)
        ok = overlap_measure(overlap, base, test, option_given(run->arguments, OPT_CS), run->names,
                             &run->error);
    else if (test.dataset->profile)
        ok = compare_tested(run, base, test, overlap);
    else
        ok = compare_tested(run, test, base, overlap);
    if (ok)
        add_notices(run, overlap);
    return ok;
}

const Value *overlap_matrix_value(Run *run, Site *site, OverlapInput *inputs, size_t count) {
    if (overlap_method(inputs[0].dataset, inputs[0].dataset) == OVERLAP_IMPOSSIBLE ||
        !overlap_choose_events(run, inputs, count))
        return NULL;
    OverlapMatrix matrix = overlap_matrix(inputs, count, false, run->names);
    const Value *values = overlap_heat_map(site, &matrix);
    free(matrix.cells);
    return values;
}

/* Functions that only the baseline sampled are in this run's coverage all the same. */
static void locate_baseline(Run *run, Overlap *overlap, OverlapInput baseline,
                            const Dataset *current) {
    if (!baseline.event)
        return;
    Dataset both = *current;
    both.profile = baseline.dataset->profile;
    ProfileJoin join = join_profile(&both, baseline.event);
    overlap_locate(overlap, &join, run->names);
    profile_join_free(&join);
}

bool report_add_overlap(Run *run, const Dataset *baseline, const Dataset *current,
                        const ProfileJoin *join, Site *site) {
    if ((!baseline->profile && !baseline->instrumented) ||
        overlap_method(baseline, current) == OVERLAP_COVERAGE)
        return true;
    OverlapInput inputs[] = {
        {option_text(run->arguments, OPT_BASELINE, "baseline"), baseline, NULL},
        {"this run", current, NULL}};
    if (!overlap_choose_events(run, inputs, COUNT_OF(inputs)))
        return false;
    Overlap overlap;
    if (overlap_compare(run, inputs[0], inputs[1], &overlap)) {
        overlap_locate(&overlap, join, run->names);
        locate_baseline(run, &overlap, inputs[0], current);
        OverlapPages pages = {site, run->sources, {.notices = run->notices}};
        overlap_add_page(&pages, &overlap, false);
    } else {
        notices_add(run->notices, &not_compared, 1, "%s", run->error.message);
    }
    overlap_free(&overlap);
    return true;
}
