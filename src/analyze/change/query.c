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

Tally change_current_tally(const ChangeCounts *counts) {
    const uint64_t *of = counts->of;
    uint64_t hit = of[CHANGE_GNC] + of[CHANGE_CBC] + of[CHANGE_GBC] + of[CHANGE_GIC];
    return (Tally){hit, hit + of[CHANGE_UBC] + change_regression_count(counts)};
}

uint64_t change_regression_count(const ChangeCounts *counts) {
    return counts->of[CHANGE_UNC] + counts->of[CHANGE_LBC] + counts->of[CHANGE_UIC];
}

static int compare_with_file(const void *key, const void *item) {
    const FileCoverage *wanted = key, *file = ((const FileChange *)item)->file;
    return wanted == file ? 0 : name_compare(wanted->path, file->path);
}

const FileChange *change_of_file(const Change *change, const FileCoverage *file) {
    if (!change || !file || change->files.count == 0)
        return NULL;
    return bsearch(file, change->files.items, change->files.count, sizeof(FileChange),
                   compare_with_file);
}

static size_t changed_lines_from(const FileChange *file, uint32_t line) {
    size_t low = 0, high = file->lines.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (file->lines.items[middle].line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool change_has_regression(const FileChange *file, uint32_t first, uint32_t last) {
    if (!file)
        return false;
    for (size_t i = changed_lines_from(file, first);
         i < file->lines.count && file->lines.items[i].line <= last; i++)
        if (change_is_regression(file->lines.items[i].category))
            return true;
    return false;
}

void change_regression_runs(const FileChange *file, LineRanges *runs) {
    const LineCounts *records = &file->file->records.lines;
    runs->count = 0;
    VECTOR_EACH (const ChangedLine, changed, &file->lines) {
        if (!change_is_regression(changed->category))
            continue;
        size_t index = lines_from(records, changed->line);
        if (runs->count > 0 && records->items[index - 1].line == VECTOR_LAST(runs).last)
            VECTOR_LAST(runs).last = changed->line;
        else
            VECTOR_PUSH(runs, (LineRange){changed->line, changed->line});
    }
}

static int worst_first(const void *left, const void *right) {
    const FileChange *a = *(const FileChange *const *)left, *b = *(const FileChange *const *)right;
    uint64_t a_count = change_regression_count(&a->counts);
    uint64_t b_count = change_regression_count(&b->counts);
    return a_count != b_count ? ORDER_OF(b_count, a_count) : ORDER_OF(a, b);
}

FileChangeList change_worst_first(const Change *change) {
    FileChangeList files = {0};
    VECTOR_EACH (const FileChange, file, &change->files)
        VECTOR_PUSH(&files, file);
    VECTOR_SORT(&files, worst_first);
    return files;
}
