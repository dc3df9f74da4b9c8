#include "cli/steps/overlap.h"

#include "cli/steps/join.h"
#include "emit/pages/overlap.h"

static const NoticeKind zero_total = {
    .id = "overlap-zero-total",
    .cause = "inputs have no counts, so their similarity is not defined",
    .remedy = "check that the program ran, and --event and --cs",
};

static const NoticeKind nothing_shared = {
    .id = "overlap-nothing-shared",
    .cause = "pairs of inputs have no function in common",
    .remedy = "check that they are of one program; --path-map joins coverage of two checkouts",
    .flags = NOTICE_EXPECTED,
};

static const NoticeKind unlike_events = {
    .id = "overlap-unlike-events",
    .cause = "inputs have no event in common, so the shares of different things are compared",
    .remedy = "record the same event in every run",
};

static const NoticeKind not_compared = {
    .id = "overlap-not-compared",
    .cause = "baseline profiles cannot be compared, so the report has no overlap page",
    .remedy = "give profiles of one kind",
};

bool overlap_choose_events(Run *run, OverlapInput *inputs, size_t count) {
    const char *asked = option_text(run->arguments, OPT_EVENT, NULL);
    const Profile *base = NULL;
    const ProfileEvent *chosen = NULL;
    bool missed = false;
    for (size_t i = 0; i < count && !chosen; i++) {
        if (inputs[i].dataset->profile) {
            base = inputs[i].dataset->profile;
            chosen = profile_find_event(base, asked, &run->error);
            missed = !chosen;
        }
    }
    if (!chosen)
        return !missed;

    for (size_t i = 0; i < count; i++) {
        const Profile *profile = inputs[i].dataset->profile;
        if (!profile)
            continue;
        inputs[i].event = partner_event(base, chosen, profile);
        if (inputs[i].event)
            continue;
        inputs[i].event =
            profile_find_event(profile, profile->events.count > 1 ? asked : NULL, &run->error);
        if (!inputs[i].event)
            return false;
        if (!profile_is_anonymous(base) && !profile_is_anonymous(profile))
            notices_add(run->notices, &unlike_events, 1, "%s has %s, not %s", inputs[i].name,
                        inputs[i].event->name->text, chosen->name->text);
    }
    return true;
}

static bool compare_tested(Run *run, OverlapInput coverage, OverlapInput profile,
                           Overlap *overlap) {
    ProfileJoin join;
    if (!join_inputs(run, profile.dataset->profile, &coverage.dataset->coverage, &join))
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

static void locate(Run *run, Overlap *overlap, OverlapInput input, const Dataset *linked) {
    if (!input.event || overlap->method == OVERLAP_TESTED || overlap->method == OVERLAP_COVERAGE)
        return;
    ProfileJoin join = join_for_places(run, input.dataset->profile, input.event, linked);
    overlap_locate(overlap, &join);
    profile_join_free(&join);
}

bool overlap_compare(Run *run, OverlapInput base, OverlapInput test, const Dataset *linked,
                     Overlap *overlap) {
    *overlap = (Overlap){0};
    bool ok;
    if (overlap_method(base.dataset, test.dataset) != OVERLAP_TESTED)
        ok = overlap_measure(overlap, base, test, option_given(run->arguments, OPT_CS), run->names,
                             &run->error);
    else if (test.dataset->profile)
        ok = compare_tested(run, base, test, overlap);
    else
        ok = compare_tested(run, test, base, overlap);
    if (!ok)
        return false;
    locate(run, overlap, base, linked);
    locate(run, overlap, test, linked);
    add_notices(run, overlap);
    return true;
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

bool report_add_overlap(Run *run, const Dataset *baseline, const Dataset *current, Site *site) {
    if ((!baseline->profile && !baseline->instrumented) ||
        overlap_method(baseline, current) == OVERLAP_COVERAGE)
        return true;
    OverlapInput inputs[] = {
        {option_text(run->arguments, OPT_BASELINE, "baseline"), baseline, NULL},
        {"this run", current, NULL}};
    if (!overlap_choose_events(run, inputs, COUNT_OF(inputs)))
        return false;
    Overlap overlap;
    if (overlap_compare(run, inputs[0], inputs[1], current, &overlap)) {
        OverlapPages pages = {site, {.notices = run->notices}};
        overlap_add_page(&pages, &overlap, false);
    } else {
        notices_add(run->notices, &not_compared, 1, "%s", run->error.message);
    }
    overlap_free(&overlap);
    return true;
}
