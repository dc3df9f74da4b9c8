#include "emit/pages/change.h"

#include <math.h>

#include "analyze/causes/causes.h"
#include "analyze/causes/words.h"
#include "base/number.h"
#include "emit/site/site.h"

enum {
    MAX_EXCERPTS = 200,
    MAX_EXCERPTS_OF_FILE = 20,
    MAX_RUNS_OF_EXCERPT = 12,
    EXCERPT_LINES = 40,
    CONTEXT_LINES = 2,
    MAX_LINES_TO_GUARD = 8,
};

/* The template variable of each metric's figures; that of lines came first. */
static const char *const patch_keys[CHANGE_METRICS] = {"patch", "patch_functions",
                                                       "patch_branches"};
static const char *const baseline_keys[CHANGE_METRICS] = {"baseline", "baseline_functions",
                                                          "baseline_branches"};

static void set_patch(Value *values, const Change *change, Metric metric) {
    Tally added = change_patch_tally(&change->counts[metric]);
    if (added.found == 0)
        return;
    Value *patch = value_set_object(values, patch_keys[metric]);
    value_set_count(patch, "hit", added.hit);
    value_set_count(patch, "found", added.found);
    value_set_percent(patch, "percent", percent_of(added.hit, added.found), 1);
}

static void set_baseline(Value *values, const Change *change, Metric metric) {
    const ChangeCounts *counts = &change->counts[metric];
    Value *baseline = value_set_object(values, baseline_keys[metric]);
    value_set_count(baseline, "lost", counts->of[CHANGE_LBC]);
    value_set_count(baseline, "gained", counts->of[CHANGE_GBC]);
    value_set_flag(baseline, "has_lost", counts->of[CHANGE_LBC] > 0);
    if (metric != METRIC_LINES)
        return;
    Tally before = change_baseline_tally(counts), now = change->current.of[metric];
    double was = percent_of(before.hit, before.found);
    double delta = percent_of(now.hit, now.found) - was;
    value_set_percent(baseline, "percent", was, 1);
    value_set_format(baseline, "delta", "%+.2f", fabs(delta) < 0.005 ? 0.0 : delta);
}

static void add_mismatch(Value *list, const char *side, PathMismatch mismatch,
                         TextSetter *set_path) {
    if (!mismatch.stray)
        return;
    Value *item = value_add_object(list);
    value_set_text(item, "side", str_from(side));
    set_path(item, "stray", name_str(mismatch.stray));
    set_path(item, "covered", name_str(mismatch.covered));
}

static void set_unmeasured(Value *values, const Change *change, TextSetter *set_path) {
    enum { MAX_NAMED = 20 };
    Value *list = value_set_list(values, "unmeasured");
    size_t count = change->unmeasured.count;
    for (size_t i = 0; i < LESSER(count, MAX_NAMED); i++) {
        Value *item = value_add_object(list);
        set_path(item, "name", change->unmeasured.items[i].name);
        value_set_text(item, "why", str_from(change->unmeasured.items[i].why));
        if (change->unmeasured.items[i].line != 0)
            value_set_number(item, "line", change->unmeasured.items[i].line);
    }
    value_set_flag(values, "has_unmeasured", count > 0);
    if (count > MAX_NAMED)
        value_set_count(values, "more_unmeasured", count - MAX_NAMED);
}

void change_set_figures(Value *values, const Change *change, TextSetter *set_path) {
    set_unmeasured(values, change, set_path);
    Tally added = change_patch_tally(&change->counts[METRIC_LINES]);
    for (Metric metric = 0; metric <= METRIC_BRANCHES; metric++) {
        set_patch(values, change, metric);
        if (change->compared[metric])
            set_baseline(values, change, metric);
    }
    value_set_flag(values, "adds_no_code",
                   change->has_patch && added.found == 0 && !change->patch_mismatch.stray);
    Value *mismatches = value_set_list(values, "mismatches");
    add_mismatch(mismatches, "diff", change->patch_mismatch, set_path);
    add_mismatch(mismatches, "baseline", change->baseline_mismatch, set_path);
}

static void set_overview(Site *site, Value *values, const Change *change) {
    static const char *const level_keys[CHANGE_METRICS] = {"patch_level", "functions_level",
                                                           "branches_level"};
    change_set_figures(values, change, value_set_text);
    for (Metric metric = 0; metric <= METRIC_BRANCHES; metric++) {
        Tally added = change_patch_tally(&change->counts[metric]);
        value_set_text(values, level_keys[metric],
                       site_level(site, percent_of(added.hit, added.found)));
    }
    value_set_count(values, "file_count", change->files.count);
}

/* The categories that have any; of a single file, only its regressions. Says whether there are. */
static bool set_categories(Value *values, const ChangeCounts *counts, bool regressions_only) {
    Value *list = value_set_list(values, "categories");
    bool any = false;
    for (ChangeCategory category = 0; category < CHANGE_NONE; category++) {
        if (counts->of[category] == 0 || (regressions_only && !change_is_regression(category)))
            continue;
        Value *row = value_add_object(list);
        value_set_text(row, "code", str_from(change_code(category)));
        value_set_text(row, "words", str_from(change_words(category)));
        value_set_count(row, "count", counts->of[category]);
        value_set_flag(row, "bad", change_is_regression(category));
        any = true;
    }
    return any;
}

static void set_metrics(Value *values, const ChangeCounts counts[CHANGE_METRICS],
                        bool regressions_only) {
    static const Metric order[CHANGE_METRICS] = {METRIC_LINES, METRIC_BRANCHES, METRIC_FUNCTIONS};
    set_categories(values, &counts[METRIC_LINES], regressions_only);
    Value *list = value_set_list(values, "metrics");
    for (size_t i = 0; i < CHANGE_METRICS; i++) {
        Value *row = value_new_object(value_arena(values));
        value_set_text(row, "metric", str_from(metric_name(order[i])));
        if (set_categories(row, &counts[order[i]], regressions_only))
            value_add(list, row);
    }
}

static int compare_runs(const void *a, const void *b) {
    return ORDER_OF(((const ChangeRun *)a)->lines.first, ((const ChangeRun *)b)->lines.first);
}

/* Replaces `all` with what there is to review of every metric, ordered and disjoint. */
static void find_runs(const FileChange *file, ChangeRuns *all) {
    ChangeRuns runs = {0};
    all->count = 0;
    for (Metric metric = 0; metric <= METRIC_BRANCHES; metric++) {
        change_runs(file, metric, RUNS_TO_REVIEW, &runs);
        VECTOR_APPEND(all, runs.items, runs.count);
    }
    VECTOR_FREE(&runs);
    VECTOR_SORT(all, compare_runs);
    size_t kept = 0;
    VECTOR_EACH (const ChangeRun, run, all)
        if (kept == 0 || run->lines.first > all->items[kept - 1].lines.last)
            all->items[kept++] = *run;
    all->count = kept;
}

static void set_files(Site *site, Value *values, const Change *change) {
    FileChangeList files = change_worst_first(change);
    Str *urls = allocate(files.count, sizeof *urls);
    ChangeRuns runs = {0};
    for (size_t i = 0; i < files.count; i++) {
        const FileChange *file = files.items[i];
        const ChangedPoints *lines = &file->points[METRIC_LINES];
        find_runs(file, &runs);
        uint32_t line = lines->count > 0 ? lines->items[0].line : 0;
        urls[i] =
            site_source_url(site, file->path, runs.count > 0 ? runs.items[0].lines.first : line);
    }
    Table table = change_files_table(change);
    if (files.count > 0)
        value_set(values, "files",
                  site_table(site, &table, (SiteTableStyle){.link_column = "name", .urls = urls}));
    table_free(&table);
    VECTOR_FREE(&runs);
    free(urls);
    VECTOR_FREE(&files);
}

/* One file's part of the review. */
typedef struct {
    Site *site;
    const FileChange *file;
    const GapPointers *untaken; /* of all files: the gaps behind arms of the change, by line */
    ChangeRuns runs;
    size_t next_run;
} FileReview;

/* Where the gap is news: at its guard if that is, else at its first line. */
static uint32_t line_to_explain(const FileChange *file, const Gap *gap) {
    uint32_t line = gap->guard.code_line ? gap->guard.code_line : gap->guard.line;
    return change_has_regression(file, METRIC_BRANCHES, line, line) ? line : gap->line;
}

/* Lists the conditions that the lines still need, and gives the first line of any just above. */
static uint32_t set_reasons(const FileReview *review, Value *place, LineRange range) {
    Value *list = value_set_list(place, "reasons");
    Buffer text = {0};
    size_t count = 0;
    uint32_t top = range.first;
    VECTOR_EACH (Gap *const, gap, review->untaken) {
        const Guard *guard = &(*gap)->guard;
        uint32_t line = guard->file == review->file->file ? line_to_explain(review->file, *gap) : 0;
        if (line < range.first || line > range.last || count++ >= MAX_RUNS_OF_EXCERPT)
            continue;
        Value *reason = value_add_object(list);
        text.size = 0;
        gap_reason_after_condition(&text, *gap);
        value_set_text(reason, "verdict", buffer_str(&text));
        value_set_text(reason, "condition", guard->condition.text);
        site_set_line_range(review->site, reason, review->file->path,
                            (LineRange){guard->line, guard->line});
        if (guard->line + MAX_LINES_TO_GUARD >= range.first)
            top = LESSER(top, guard->line);
    }
    value_set_flag(place, "has_reasons", count > 0);
    buffer_free(&text);
    return top;
}

/* One excerpt, for the next run and those whose context touches it. */
static void add_place(FileReview *review, Value *places) {
    const ChangeRuns *runs = &review->runs;
    const Name *path = review->file->path;
    Value *place = value_add_object(places), *named = value_set_list(place, "runs");
    size_t first = review->next_run, next = first;
    LineRange range = runs->items[first].lines;
    for (;
         next < runs->count && runs->items[next].lines.first <= range.last + 2 * CONTEXT_LINES + 1;
         next++) {
        range.last = runs->items[next].lines.last;
        if (next - first < MAX_RUNS_OF_EXCERPT)
            site_set_line_range(review->site, value_add_object(named), path,
                                runs->items[next].lines);
    }
    review->next_run = next;
    value_set_flag(place, "more_runs", next - first > MAX_RUNS_OF_EXCERPT);
    value_set_flag(place, "unused", change_run_is_unused(review->file, &runs->items[first]));
    uint32_t guard = set_reasons(review, place, range);
    range.first -= LESSER(range.first - 1, CONTEXT_LINES);
    range = (LineRange){LESSER(range.first, guard), range.last + CONTEXT_LINES};
    value_set(place, "excerpt", site_excerpt(review->site, path, range, 0, EXCERPT_LINES));
}

/* Gives the number of excerpts that it used. */
static size_t add_file_to_review(FileReview review, Value *list) {
    find_runs(review.file, &review.runs);
    Value *item = value_add_object(list), *places = value_set_list(item, "places");
    value_set_text(item, "name", review.file->name);
    value_set_text(item, "url", site_source_url(review.site, review.file->path, 0));
    set_metrics(item, review.file->counts, true);
    size_t shown = 0;
    for (; review.next_run < review.runs.count && shown < MAX_EXCERPTS_OF_FILE; shown++)
        add_place(&review, places);
    if (review.next_run < review.runs.count)
        value_set_count(item, "more_places", review.runs.count - review.next_run);
    VECTOR_FREE(&review.runs);
    return shown;
}

static int compare_guards(const void *left, const void *right) {
    const Gap *a = *(Gap *const *)left, *b = *(Gap *const *)right;
    return a->guard.line != b->guard.line ? ORDER_OF(a->guard.line, b->guard.line) : ORDER_OF(a, b);
}

static void set_review(Site *site, Value *values, const Change *change, const GapList *gaps) {
    GapPointers untaken = {0};
    VECTOR_EACH (Gap, gap, &gaps->found)
        if ((gap->kind == GAP_ARM || gap->kind == GAP_BRANCH) && gap->guard.file &&
            gap->guard.condition.text.size > 0 && gap_is_in_change(gap, change))
            VECTOR_PUSH(&untaken, gap);
    VECTOR_SORT(&untaken, compare_guards);
    FileChangeList files = change_worst_first(change);
    Value *list = value_set_list(values, "review");
    size_t excerpts = 0, left_out = 0, i = 0;
    for (; i < files.count && change_file_regressions(files.items[i]) > 0; i++) {
        if (excerpts < MAX_EXCERPTS)
            excerpts +=
                add_file_to_review((FileReview){site, files.items[i], .untaken = &untaken}, list);
        else
            left_out++;
    }
    value_set_flag(values, "has_review", i > 0);
    if (left_out > 0)
        value_set_count(values, "more_files", left_out);
    VECTOR_FREE(&files);
    VECTOR_FREE(&untaken);
}

/* A line has one mark, which is for its worst news. */
static void mark_source(Site *site, const FileChange *file) {
    static const char *const words[CHANGE_METRICS][CHANGE_UIC + 1] = {
        [METRIC_FUNCTIONS] = {"new function, not called", "function lost", "function not called"},
        [METRIC_BRANCHES] = {"new branch, not taken", "branch lost", "branch not taken"}};
    Map marked = {0};
    ChangeRuns runs = {0};
    for (Metric metric = METRIC_BRANCHES; metric > METRIC_LINES; metric--) {
        change_runs(file, metric, RUNS_TO_REVIEW, &runs);
        VECTOR_EACH (const ChangeRun, run, &runs) {
            size_t next = marked.count;
            if (map_index(&marked, run->lines.first, next) == next)
                site_mark_change(site, file->path, run->lines.first, words[metric][run->category],
                                 true);
        }
    }
    VECTOR_EACH (const ChangedPoint, line, &file->points[METRIC_LINES])
        if (map_get(&marked, line->line) == MAP_ABSENT)
            site_mark_change(site, file->path, line->line, change_words(line->category),
                             change_is_regression(line->category));
    VECTOR_FREE(&runs);
    map_free(&marked);
}

void change_add_page(Site *site, const Change *change, const GapList *gaps) {
    VECTOR_EACH (const FileChange, file, &change->files)
        mark_source(site, file);
    set_overview(site, site_add_card(site, "change-card.html", ORDER_CHANGE), change);
    Value *page = site_add_page(site, (SitePage){.file = "change.html",
                                                 .template = "change.html",
                                                 .heading = "Change",
                                                 .tab = "Change",
                                                 .order = ORDER_CHANGE});
    set_overview(site, page, change);
    set_metrics(page, change->counts, false);
    set_files(site, page, change);
    set_review(site, page, change, gaps);
}
