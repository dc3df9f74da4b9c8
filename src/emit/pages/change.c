#include "emit/pages/change.h"

#include <math.h>

#include "base/number.h"
#include "emit/site/site.h"

enum {
    MAX_EXCERPTS = 200,
    MAX_EXCERPTS_OF_FILE = 20,
    MAX_RUNS_OF_EXCERPT = 12,
    EXCERPT_LINES = 40,
    CONTEXT_LINES = 2,
};

static void set_patch(Value *values, Tally added) {
    if (added.found == 0)
        return;
    Value *patch = value_set_object(values, "patch");
    value_set_count(patch, "hit", added.hit);
    value_set_count(patch, "found", added.found);
    value_set_percent(patch, "percent", percent_of(added.hit, added.found), 1);
}

static void set_baseline(Value *values, const ChangeCounts *counts) {
    Tally before = change_baseline_tally(counts), now = change_current_tally(counts);
    double was = percent_of(before.hit, before.found);
    double delta = percent_of(now.hit, now.found) - was;
    Value *baseline = value_set_object(values, "baseline");
    value_set_percent(baseline, "percent", was, 1);
    value_set_format(baseline, "delta", "%+.2f", fabs(delta) < 0.005 ? 0.0 : delta);
    value_set_count(baseline, "lost", counts->of[CHANGE_LBC]);
    value_set_count(baseline, "gained", counts->of[CHANGE_GBC]);
    value_set_flag(baseline, "has_lost", counts->of[CHANGE_LBC] > 0);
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
    }
    value_set_flag(values, "has_unmeasured", count > 0);
    if (count > MAX_NAMED)
        value_set_count(values, "more_unmeasured", count - MAX_NAMED);
}

void change_set_figures(Value *values, const Change *change, TextSetter *set_path) {
    set_unmeasured(values, change, set_path);
    Tally added = change_patch_tally(&change->counts);
    set_patch(values, added);
    if (change->has_baseline)
        set_baseline(values, &change->counts);
    value_set_flag(values, "adds_no_code",
                   change->has_patch && added.found == 0 && !change->patch_mismatch.stray);
    Value *mismatches = value_set_list(values, "mismatches");
    add_mismatch(mismatches, "diff", change->patch_mismatch, set_path);
    add_mismatch(mismatches, "baseline", change->baseline_mismatch, set_path);
}

static void set_overview(Site *site, Value *values, const Change *change) {
    Tally added = change_patch_tally(&change->counts);
    change_set_figures(values, change, value_set_text);
    value_set_text(values, "patch_level", site_level(site, percent_of(added.hit, added.found)));
    value_set_count(values, "file_count", change->files.count);
}

/* The categories that have lines; of a single file, only its regressions. */
static void set_categories(Value *values, const ChangeCounts *counts, bool regressions_only) {
    Value *list = value_set_list(values, "categories");
    for (ChangeCategory category = 0; category < CHANGE_NONE; category++) {
        if (counts->of[category] == 0 || (regressions_only && !change_is_regression(category)))
            continue;
        Value *row = value_add_object(list);
        value_set_text(row, "code", str_from(change_code(category)));
        value_set_text(row, "words", str_from(change_words(category)));
        value_set_count(row, "count", counts->of[category]);
        value_set_flag(row, "bad", change_is_regression(category));
    }
}

static void set_files(Site *site, Value *values, const Change *change) {
    FileChangeList files = change_worst_first(change);
    Str *urls = allocate(files.count, sizeof *urls);
    LineRanges runs = {0};
    for (size_t i = 0; i < files.count; i++) {
        const FileChange *file = files.items[i];
        change_regression_runs(file, &runs);
        uint32_t line = file->lines.count > 0 ? file->lines.items[0].line : 0;
        urls[i] =
            site_source_url(site, file->file->path, runs.count > 0 ? runs.items[0].first : line);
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

/* One excerpt, for the run at `*next` and those whose context touches it. */
static void add_place(Site *site, Value *places, const Name *path, const LineRanges *runs,
                      size_t *next) {
    Value *place = value_add_object(places), *named = value_set_list(place, "runs");
    size_t first = *next;
    LineRange range = runs->items[first];
    for (; *next < runs->count && runs->items[*next].first <= range.last + 2 * CONTEXT_LINES + 1;
         ++*next) {
        LineRange run = runs->items[*next];
        range.last = run.last;
        if (*next - first < MAX_RUNS_OF_EXCERPT)
            site_set_line_range(site, value_add_object(named), path, run);
    }
    value_set_flag(place, "more_runs", *next - first > MAX_RUNS_OF_EXCERPT);
    range = (LineRange){range.first - LESSER(range.first - 1, CONTEXT_LINES),
                        range.last + CONTEXT_LINES};
    value_set(place, "excerpt", site_excerpt(site, path, range, 0, EXCERPT_LINES));
}

/* Gives the number of excerpts that it used. */
static size_t add_file_to_review(Site *site, Value *list, const FileChange *file) {
    LineRanges runs = {0};
    change_regression_runs(file, &runs);
    Value *item = value_add_object(list), *places = value_set_list(item, "places");
    value_set_text(item, "name", file->file->name);
    value_set_text(item, "url", site_source_url(site, file->file->path, 0));
    set_categories(item, &file->counts, true);
    size_t shown = 0, next = 0;
    for (; next < runs.count && shown < MAX_EXCERPTS_OF_FILE; shown++)
        add_place(site, places, file->file->path, &runs, &next);
    if (next < runs.count)
        value_set_count(item, "more_places", runs.count - next);
    VECTOR_FREE(&runs);
    return shown;
}

static void set_review(Site *site, Value *values, const Change *change) {
    FileChangeList files = change_worst_first(change);
    Value *list = value_set_list(values, "review");
    size_t excerpts = 0, left_out = 0, i = 0;
    for (; i < files.count && change_regression_count(&files.items[i]->counts) > 0; i++) {
        if (excerpts < MAX_EXCERPTS)
            excerpts += add_file_to_review(site, list, files.items[i]);
        else
            left_out++;
    }
    value_set_flag(values, "has_review", i > 0);
    if (left_out > 0)
        value_set_count(values, "more_files", left_out);
    VECTOR_FREE(&files);
}

void change_add_page(Site *site, const Change *change) {
    VECTOR_EACH (const FileChange, file, &change->files) {
        VECTOR_EACH (const ChangedLine, line, &file->lines)
            site_mark_change(site, file->file->path, line->line, change_words(line->category),
                             change_is_regression(line->category));
    }
    set_overview(site, site_add_card(site, "change-card.html", ORDER_CHANGE), change);
    Value *page = site_add_page(site, (SitePage){.file = "change.html",
                                                 .template = "change.html",
                                                 .heading = "Change",
                                                 .tab = "Change",
                                                 .order = ORDER_CHANGE});
    set_overview(site, page, change);
    set_categories(page, &change->counts, false);
    set_files(site, page, change);
    set_review(site, page, change);
}
