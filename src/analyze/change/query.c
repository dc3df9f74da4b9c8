#include "analyze/change/change.h"
#include "base/number.h"

static const struct {
    const char *code, *words;
} categories[CHANGE_NONE] = {
    [CHANGE_UNC] = {"UNC", "new and uncovered"},
    [CHANGE_LBC] = {"LBC", "lost"},
    [CHANGE_UIC] = {"UIC", "newly code, uncovered"},
    [CHANGE_UBC] = {"UBC", "still uncovered"},
    [CHANGE_GBC] = {"GBC", "gained"},
    [CHANGE_GIC] = {"GIC", "newly code, covered"},
    [CHANGE_GNC] = {"GNC", "new and covered"},
    [CHANGE_CBC] = {"CBC", "still covered"},
    [CHANGE_EUB] = {"EUB", "no longer code, was uncovered"},
    [CHANGE_ECB] = {"ECB", "no longer code, was covered"},
    [CHANGE_DUB] = {"DUB", "deleted, was uncovered"},
    [CHANGE_DCB] = {"DCB", "deleted, was covered"},
};

const char *change_code(ChangeCategory category) {
    return categories[category].code;
}

const char *change_words(ChangeCategory category) {
    return categories[category].words;
}

Tally change_patch_tally(const ChangeCounts *counts) {
    return (Tally){counts->of[CHANGE_GNC], counts->of[CHANGE_GNC] + counts->of[CHANGE_UNC]};
}

Tally change_baseline_tally(const ChangeCounts *counts) {
    const uint64_t *of = counts->of;
    uint64_t hit = of[CHANGE_CBC] + of[CHANGE_LBC] + of[CHANGE_ECB] + of[CHANGE_DCB];
    return (Tally){hit, hit + of[CHANGE_UBC] + of[CHANGE_GBC] + of[CHANGE_EUB] + of[CHANGE_DUB]};
}

uint64_t change_regression_count(const ChangeCounts *counts) {
    return counts->of[CHANGE_UNC] + counts->of[CHANGE_LBC] + counts->of[CHANGE_UIC];
}

uint64_t change_file_regressions(const FileChange *file) {
    uint64_t count = 0;
    for (Metric metric = 0; metric <= METRIC_BRANCHES; metric++)
        count += change_regression_count(&file->counts[metric]);
    return count;
}

static int compare_with_file(const void *key, const void *item) {
    return name_compare(((const FileCoverage *)key)->path, ((const FileChange *)item)->path);
}

const FileChange *change_of_file(const Change *change, const FileCoverage *file) {
    if (!change || !file || change->files.count == 0)
        return NULL;
    return bsearch(file, change->files.items, change->files.count, sizeof(FileChange),
                   compare_with_file);
}

bool change_has_regression(const FileChange *file, Metric metric, uint32_t first, uint32_t last) {
    if (!file)
        return false;
    const ChangedPoints *points = &file->points[metric];
    for (size_t i = FIRST_FROM(ChangedPoint, points, first);
         i < points->count && points->items[i].line <= last; i++)
        if (change_is_regression(points->items[i].category))
            return true;
    return false;
}

static bool has_count(const FileChange *file, uint32_t line) {
    return file->file && line_find(&file->file->records.lines, line);
}

bool change_run_is_unused(const FileChange *file, const ChangeRun *run) {
    return run->category == CHANGE_LBC && !has_count(file, run->lines.first);
}

static bool continues(const FileChange *file, Metric metric, const ChangeRun *run, uint32_t line) {
    if (metric != METRIC_LINES)
        return run->lines.last == line;
    if (!file->file)
        return true;
    const LineCounts *records = &file->file->records.lines;
    return has_count(file, line) == has_count(file, run->lines.last) &&
           lines_from(records, run->lines.last + 1) == lines_from(records, line);
}

void change_runs(const FileChange *file, Metric metric, RunKind kind, ChangeRuns *runs) {
    runs->count = 0;
    VECTOR_EACH (const ChangedPoint, point, &file->points[metric]) {
        if (!change_is_regression(point->category) ||
            (kind == RUNS_TO_REVIEW && metric != METRIC_LINES &&
             (point->line == 0 ||
              change_has_regression(file, METRIC_LINES, point->line, point->line))))
            continue;
        ChangeRun *run = runs->count > 0 ? &VECTOR_LAST(runs) : NULL;
        if (run && (kind == RUNS_TO_REVIEW || run->category == point->category) &&
            continues(file, metric, run, point->line)) {
            run->lines.last = point->line;
            run->count += point->count;
        } else {
            VECTOR_PUSH(runs, (ChangeRun){{point->line, point->line},
                                          point->count,
                                          point->category,
                                          point->symbol});
        }
    }
}

static int urgency(const FileChange *file) {
    return change_file_regressions(file) == 0          ? 0
           : file->file && is_test_code(file->file, 0) ? 1
                                                       : 2;
}

static int worst_first(const void *left, const void *right) {
    const FileChange *a = *(const FileChange *const *)left, *b = *(const FileChange *const *)right;
    if (urgency(a) != urgency(b))
        return urgency(b) - urgency(a);
    uint64_t a_lines = change_regression_count(&a->counts[METRIC_LINES]);
    uint64_t b_lines = change_regression_count(&b->counts[METRIC_LINES]);
    if (a_lines != b_lines)
        return ORDER_OF(b_lines, a_lines);
    uint64_t a_all = change_file_regressions(a), b_all = change_file_regressions(b);
    return a_all != b_all ? ORDER_OF(b_all, a_all) : ORDER_OF(a, b);
}

FileChangeList change_worst_first(const Change *change) {
    FileChangeList files = {0};
    VECTOR_EACH (const FileChange, file, &change->files)
        VECTOR_PUSH(&files, file);
    VECTOR_SORT(&files, worst_first);
    return files;
}
