#include "cli/steps/gaps.h"

#include "analyze/gaps/find.h"
#include "analyze/gaps/rank.h"
#include "analyze/gaps/review.h"
#include "analyze/gaps/select.h"
#include "base/file.h"
#include "base/output.h"
#include "emit/gaps/formats.h"
#include "read/accepted.h"

static bool read_accepted(Run *run, const char *path, Accepted *accepted) {
    Input *input = input_open(path, &run->error);
    return input && input_finish(input, accepted_read(input, accepted, &run->error), &run->error);
}

static bool narrow(Run *run, const Change *change, GapList *list) {
    if (change)
        gaps_keep_changed(list, change);
    Regex *regex;
    if (!regex_compile_any(&run->arguments->values[OPT_MATCH], run->notices, &regex, &run->error))
        return false;
    if (regex)
        gaps_keep_matching(list, regex);
    regex_free(regex);
    if (!option_given(run->arguments, OPT_ALL))
        gaps_drop_minor(list);
    return true;
}

static bool write_accepted(Run *run, Review *review, const Accepted *accepted, const char *path) {
    Accepted overwritten = {0}, next = {0};
    Buffer text = {0};
    bool ok = !is_regular_file(path) || read_accepted(run, path, &overwritten);
    if (ok) {
        review_record(review, (const Accepted *[]){&overwritten, accepted}, path, &next);
        accepted_write(&text, &next);
        ok = run_check_strict(run) && output_replace(path, buffer_str(&text), &run->error);
    }
    buffer_free(&text);
    accepted_free(&next);
    accepted_free(&overwritten);
    return ok;
}

static bool review_gaps(Run *run, const Dataset *dataset, const Change *change,
                        ReviewedGaps *gaps) {
    const char *path = option_text(run->arguments, OPT_ACCEPTED, NULL);
    const char *write_path = option_text(run->arguments, OPT_WRITE_ACCEPTED, NULL);
    if (path && !read_accepted(run, path, &gaps->accepted))
        return false;
    Review review = {.list = &gaps->list,
                     .dataset = dataset,
                     .root = name_str(run->root),
                     .notices = run->notices};
    if (path)
        review_accept(&review, &gaps->accepted, path);
    bool ok = narrow(run, change, &gaps->list) &&
              (!write_path || write_accepted(run, &review, &gaps->accepted, write_path));
    review_free(&review);
    gaps_drop_accepted(&gaps->list);
    return ok;
}

bool gaps_compute(Run *run, const Dataset *dataset, const ProfileJoin *join, const Change *change,
                  ReviewedGaps *gaps) {
    GapSearch search = {&dataset->coverage, dataset->sources, run->workers, run->names,
                        name_str(run->root)};
    gaps_find(&search, &gaps->list);
    if (!review_gaps(run, dataset, change, gaps))
        return false;
    if (option_given(run->arguments, OPT_NO_SOURCE))
        gaps_withhold_source(&gaps->list);
    gaps_rank(&gaps->list, &dataset->coverage, join);
    size_t count = gaps->list.gaps.count;
    if (count > 0 && option_given(run->arguments, OPT_FAIL_ON_GAPS))
        run_fail_gate(run, "--fail-on-gaps: %zu %s", count,
                      count == 1 ? "gap remains" : "gaps remain");
    return true;
}

void reviewed_gaps_free(ReviewedGaps *gaps) {
    gap_list_free(&gaps->list);
    accepted_free(&gaps->accepted);
}
