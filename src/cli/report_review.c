#include "cli/report_review.h"

#include "emit/pages/change.h"
#include "emit/pages/per_test.h"
#include "emit/pages/trend.h"

void report_add_review(Run *run, const Dataset *dataset, const Change *change,
                       const History *history, Site *site) {
    if (change)
        change_pages_add(site, change);
    if (option_given(run->arguments, OPT_TESTS) && dataset->coverage.tests.count > 0) {
        TestResults results =
            tests_measure(&dataset->coverage, option_given(run->arguments, OPT_FOLD_INSTANCES));
        test_pages_add(site, &results);
        tests_free(&results);
    }
    trend_card_add(site, history);
}
