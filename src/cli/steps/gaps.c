#include "cli/steps/gaps.h"

#include "analyze/gaps/find.h"
#include "analyze/gaps/select.h"
#include "cli/steps/review.h"

static bool narrow(Run *run, const Change *change, GapList *gaps) {
    if (!option_given(run->arguments, OPT_ALL))
        gaps_drop_minor(gaps);
    if (change)
        gaps_keep_changed(gaps, change);
    Regex *regex;
    if (!regex_compile_any(&run->arguments->values[OPT_MATCH], run->notices, &regex, &run->error))
        return false;
    if (regex)
        gaps_keep_matching(gaps, regex);
    regex_free(regex);
    return true;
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
    review_check(run, review, dataset, gaps);
    if (!narrow(run, change, gaps) || !review_write(run, review, gaps))
        return false;
    gaps_drop_accepted(gaps, &review->accepted);
    return true;
}

bool gaps_compute(Run *run, const Dataset *dataset, const ProfileJoin *join, const Change *change,
                  GapList *gaps) {
    Review review;
    bool ok = review_read(run, &review) && find_and_review(run, dataset, change, &review, gaps);
    review_free(&review);
    if (!ok)
        return false;
    gaps_add_shares(gaps, join);
    gaps_rank(gaps);
    size_t count = gaps->gaps.count;
    if (count > 0 && option_given(run->arguments, OPT_FAIL_ON_GAPS))
        run_fail_gate(run, "--fail-on-gaps: %zu %s", count,
                      count == 1 ? "gap remains" : "gaps remain");
    return true;
}
