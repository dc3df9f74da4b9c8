#include "cli/steps/gaps.h"

#include "analyze/accepted/review.h"
#include "analyze/causes/causes.h"
#include "analyze/owners.h"
#include "base/file.h"
#include "base/output.h"
#include "cli/messages.h"
#include "emit/gaps/formats.h"
#include "read/accepted.h"
#include "read/blame.h"

static const NoticeKind one_run = {"one-run", "--runs has only one run, so no line can be unsteady",
                                   "store several with 'covlap run --repeat N', or name each one",
                                   NOTICE_EXPECTED};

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
        gaps_drop_minor(list, change);
    return true;
}

static bool write_accepted(Run *run, Review *review, const Accepted *accepted, const char *path) {
    Accepted overwritten = {0}, next = {0};
    Buffer text = {0}, dropped = {0};
    bool ok = !is_regular_file(path) || read_accepted(run, path, &overwritten);
    if (ok) {
        review_record(review, (const Accepted *[]){&overwritten, accepted}, path, &next, &dropped);
        accepted_write(&text, &next);
        ok = run_check_strict(run) && output_replace(path, buffer_str(&text), &run->error);
    }
    for (Str line, rest = buffer_str(&dropped); ok && str_next_line(&rest, &line);)
        print_message("covlap", "dropped: ", line);
    if (ok && !option_given(run->arguments, OPT_QUIET)) {
        text.size = 0;
        buffer_format(&text, "%s now holds the accepted gaps (%zu)", path, next.entries.count);
        print_message("covlap", "", buffer_str(&text));
    }
    buffer_free(&dropped);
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
    Review of_runs = review;
    of_runs.list = &gaps->unsteady.gaps;
    of_runs.of_all_runs = true;
    if (path)
        review_accept(&review, &gaps->accepted, path);
    bool ok = narrow(run, change, &gaps->list) &&
              (!write_path || ((!dataset->steady || narrow(run, change, of_runs.list)) &&
                               write_accepted(run, dataset->steady ? &of_runs : &review,
                                              &gaps->accepted, write_path)));
    review_free(&of_runs);
    review_free(&review);
    gaps_drop_accepted(&gaps->list);
    return ok;
}

static GapSearch search_of(const Run *run, const Dataset *dataset, const Coverage *coverage) {
    return (GapSearch){coverage, dataset->sources, run->workers, run->names, name_str(run->root)};
}

bool blame_compute(Run *run, const Coverage *coverage, Blame *blame) {
    Repository repository = {.remedy = "install git", .names = run->names, .notices = run->notices};
    *blame = (Blame){coverage, NULL, run->date};
    return git_open(&repository, run->root, &run->error) &&
           blame_read(blame, &repository, run->workers, &run->error);
}

void unsteady_compute(Run *run, const Dataset *dataset, Unsteady *unsteady) {
    if (!dataset->steady)
        return;
    GapSearch search = search_of(run, dataset, &dataset->coverage);
    unsteady_find(&search, dataset->steady, !option_given(run->arguments, OPT_NO_SOURCE), unsteady);
    notices_add(run->notices, &one_run,
                unsteady->runs < 2 && run->arguments->values[OPT_BASELINE].count < 2, "%s",
                run->arguments->inputs.items[0]);
}

bool gaps_compute(Run *run, const Dataset *dataset, const ProfileJoin *join, const Change *change,
                  ReviewedGaps *gaps) {
    GapSearch search = search_of(run, dataset, &dataset->coverage);
    causes_find(&search, &gaps->list, &gaps->project);
    if (!gaps->project.for_explaining)
        project_free(&gaps->project);
    unsteady_compute(run, dataset, &gaps->unsteady);
    if (!review_gaps(run, dataset, change, gaps))
        return false;
    if (option_given(run->arguments, OPT_NO_SOURCE)) {
        gaps_withhold_source(&gaps->list);
        gaps_withhold_source(&gaps->unsteady.gaps);
    }
    gaps_rank(&gaps->list, &dataset->coverage, join, run->workers);
    if (option_given(run->arguments, OPT_BLAME) && dataset->coverage.files.count > 0) {
        if (!blame_compute(run, &dataset->coverage, &gaps->blame))
            return false;
        causes_add_owners(&gaps->list, &gaps->blame);
    }
    size_t count = gaps->list.gaps.count;
    if (count > 0 && option_given(run->arguments, OPT_FAIL_ON_GAPS))
        run_fail_gate(run, "--fail-on-gaps: %zu %s", count,
                      count == 1 ? "gap remains" : "gaps remain");
    return true;
}

bool gaps_narrow_to_change(Run *run, const Dataset *dataset, const ProfileJoin *join,
                           const Change *change, ReviewedGaps *gaps) {
    gaps_list_all(&gaps->list);
    if (!narrow(run, change, &gaps->list))
        return false;
    gaps_drop_accepted(&gaps->list);
    gaps_rank(&gaps->list, &dataset->coverage, join, run->workers);
    if (gaps->blame.files)
        causes_add_owners(&gaps->list, &gaps->blame);
    return true;
}

Explainer gaps_explainer(const Run *run, const Dataset *dataset, const ReviewedGaps *gaps) {
    enum { DEFAULT_ROWS = 6 };
    return (Explainer){&gaps->project,
                       &dataset->coverage,
                       &gaps->list,
                       dataset->sources,
                       name_str(run->root),
                       .max_rows = DEFAULT_ROWS,
                       .withholds_source = option_given(run->arguments, OPT_NO_SOURCE)};
}

void reviewed_gaps_free(ReviewedGaps *gaps) {
    gap_list_free(&gaps->list);
    project_free(&gaps->project);
    accepted_free(&gaps->accepted);
    unsteady_free(&gaps->unsteady);
    blame_free(&gaps->blame);
}
