#include "model/coverage.h"

const FileCoverage *coverage_find(const Coverage *coverage, const Name *path) {
    size_t index = map_get(&coverage->by_path, name_key(path));
    return index == MAP_ABSENT ? NULL : &coverage->files.items[index];
}

static int compare_name_to_test(const void *name, const void *test) {
    return name_compare(name, ((const StoredTest *)test)->name);
}

const StoredTest *coverage_stored_test(const Coverage *coverage, const Name *name) {
    const StoredTests *stored = &coverage->stored;
    return stored->count > 0 ? bsearch(name, stored->items, stored->count, sizeof(StoredTest),
                                       compare_name_to_test)
                             : NULL;
}

static int compare_line_to_range(const void *key, const void *item) {
    uint32_t line = *(const uint32_t *)key;
    const LineRange *range = item;
    return line < range->first ? -1 : line > range->last;
}

bool line_ranges_contain(const LineRanges *ranges, uint32_t line) {
    return ranges->count > 0 && bsearch(&line, ranges->items, ranges->count, sizeof(LineRange),
                                        compare_line_to_range) != NULL;
}

void file_coverage_free(FileCoverage *file) {
    records_free(&file->records);
    VECTOR_FREE(&file->excluded);
    VECTOR_FREE(&file->unsteady);
    VECTOR_FREE(&file->run_hits);
    VECTOR_FREE(&file->excluded_ranges);
    VECTOR_FREE(&file->test_code);
    VECTOR_EACH (TestRecords, test, &file->tests)
        records_free(&test->records);
    VECTOR_FREE(&file->tests);
    VECTOR_EACH (DisplayNames, names, &file->display_names) {
        free(names->decoded);
        free(names->in_source);
    }
    VECTOR_FREE(&file->display_names);
}

void coverage_free(Coverage *coverage) {
    VECTOR_EACH (FileCoverage, file, &coverage->files)
        file_coverage_free(file);
    VECTOR_FREE(&coverage->files);
    VECTOR_FREE(&coverage->tests);
    VECTOR_FREE(&coverage->stored);
    map_free(&coverage->by_path);
}
