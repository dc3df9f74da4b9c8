#include "cli/steps/findings.h"

#include "analyze/profile/tables.h"
#include "cli/steps/diff.h"
#include "cli/steps/gaps.h"
#include "cli/steps/history.h"
#include "cli/steps/join.h"
#include "cli/steps/overlap.h"
#include "cli/steps/views.h"
#include "emit/pages/change.h"
#include "emit/pages/counters.h"
#include "emit/pages/gaps.h"
#include "emit/pages/owners.h"
#include "emit/pages/per_test.h"
#include "emit/pages/profile.h"
#include "emit/pages/risk.h"
#include "emit/pages/trend.h"
#include "emit/pages/unsteady.h"

bool findings_make(Run *run, const LoadPlan *plan, const Dataset *dataset, Findings *findings) {
    if (!comparison_load(run, plan, dataset, &findings->comparison))
        return false;
    if (option_is(run->arguments, OPT_ONLY, "changed") && !findings->comparison.change)
        return FAIL(&run->error, "--only changed: there is no coverage to compare");
    findings->gaps.project.for_explaining = true;
    if (!join_dataset(run, dataset, &findings->join) ||
        !gaps_compute(run, dataset, &findings->join, NULL, &findings->gaps))
        return false;
    findings->cards = cards_explain(gaps_explainer(run, dataset, &findings->gaps), run->workers);
    project_free(&findings->gaps.project);
    return history_load(run, dataset, &findings->history);
}

static bool add_profile(Run *run, const ProfileJoin *join, Site *site) {
    CallView view;
    if (!profile_view_build(run, join, &view))
        return false;
    profile_add_pages(site, &view, name_str(run->root),
                      option_real(run->arguments, OPT_HIGH_RATE, WELL_TESTED_PERCENT));
    call_view_free(&view);
    return true;
}

static void add_tests(const Run *run, const Coverage *coverage, Site *site) {
    TestResults results = tests_measure(coverage, option_given(run->arguments, OPT_FOLD_INSTANCES));
    tests_add_page(site, &results);
    tests_free(&results);
}

static bool add_counters(Run *run, const Counters *counters, Site *site) {
    CounterView view = {0};
    bool ok = counters_view(run, counters, &view);
    if (ok)
        counters_add_page(site, &view);
    counter_view_free(&view);
    return ok;
}

bool findings_add_pages(Run *run, const Dataset *dataset, const Findings *findings, Site *site) {
    const Comparison *comparison = &findings->comparison;
    if (dataset->profile && !add_profile(run, &findings->join, site))
        return false;
    if (dataset->coverage.files.count > 0)
        gaps_add_pages(site, &findings->gaps.list, findings->cards.items,
                       dataset->coverage.stored.count > 0);
    risk_add_page(site, &dataset->coverage, run->workers);
    if (findings->gaps.blame.files)
        owners_add_page(site, &findings->gaps.blame);
    if (comparison->change)
        change_add_page(site, comparison->change, &findings->gaps.list);
    if (option_given(run->arguments, OPT_TESTS) && dataset->coverage.tests.count > 0)
        add_tests(run, &dataset->coverage, site);
    if (dataset->coverage.run_count > 1)
        unsteady_add_page(site, &findings->gaps.unsteady);
    trend_add_card(site, &findings->history);
    report_add_diff(run, &comparison->baseline, dataset, site);
    return report_add_overlap(run, &comparison->baseline, dataset, site) &&
           (!dataset->counters || add_counters(run, dataset->counters, site));
}

void findings_free(Findings *findings) {
    VECTOR_FREE(&findings->history);
    profile_join_free(&findings->join);
    cards_free(&findings->cards);
    reviewed_gaps_free(&findings->gaps);
    comparison_free(&findings->comparison);
}
