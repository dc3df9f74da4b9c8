#include "merge/coverage_sum.h"

#include "merge/settle.h"

CoverageSum *coverage_sum_new(TestDetail detail) {
    CoverageSum *sum = allocate_zeroed(1, sizeof *sum);
    sum->detail = detail;
    pthread_mutex_init(&sum->lock, NULL);
    return sum;
}

static void free_tests(FileSum *file) {
    VECTOR_EACH (TestSum, test, &file->tests)
        record_sum_free(&test->sum);
    VECTOR_FREE(&file->tests);
    map_free(&file->test_by_name);
}

void coverage_sum_free(CoverageSum *sum) {
    if (sum == NULL)
        return;
    for (size_t i = 0; i < sum->files.count; i++) {
        FileSum *file = sum->files.items[i];
        record_sum_free(&file->total);
        free_tests(file);
        pthread_mutex_destroy(&file->lock);
        free(file);
    }
    VECTOR_FREE(&sum->files);
    map_free(&sum->file_by_path);
    VECTOR_FREE(&sum->tests);
    map_free(&sum->test_by_name);
    pthread_mutex_destroy(&sum->lock);
    free(sum);
}

static void note_test(CoverageSum *sum, const Name *test) {
    pthread_mutex_lock(&sum->lock);
    if (map_index(&sum->test_by_name, name_key(test), sum->tests.count) == sum->tests.count)
        VECTOR_PUSH(&sum->tests, test);
    pthread_mutex_unlock(&sum->lock);
}

/* The caller unlocks it. */
static FileSum *locked_file(CoverageSum *sum, const Name *path) {
    pthread_mutex_lock(&sum->lock);
    size_t index = map_index(&sum->file_by_path, name_key(path), sum->files.count);
    if (index == sum->files.count) {
        FileSum *added = allocate(1, sizeof *added);
        *added = (FileSum){.path = path, .first_input = SIZE_MAX};
        pthread_mutex_init(&added->lock, NULL);
        VECTOR_PUSH(&sum->files, added);
    }
    FileSum *file = sum->files.items[index];
    pthread_mutex_unlock(&sum->lock);
    pthread_mutex_lock(&file->lock);
    return file;
}

static RecordSum *sum_of_test(FileSum *file, const Name *test) {
    size_t index = map_index(&file->test_by_name, name_key(test), file->tests.count);
    if (index == file->tests.count)
        VECTOR_PUSH(&file->tests, (TestSum){.test = test});
    return &file->tests.items[index].sum;
}

static Records copy_for_test(const Records *records, bool hits_only) {
    Records copy = {0};
    VECTOR_EACH (const LineCount, line, &records->lines)
        if (line->count > 0 || !hits_only)
            VECTOR_PUSH(&copy.lines, *line);
    VECTOR_EACH (const FunctionCount, function, &records->functions)
        if (function->hits > 0 || !hits_only)
            VECTOR_PUSH(&copy.functions,
                        (FunctionCount){.symbol = function->symbol, .hits = function->hits});
    VECTOR_EACH (const BranchCount, branch, &records->branches)
        if (branch->taken > 0 || !hits_only)
            VECTOR_PUSH(&copy.branches, *branch);
    VECTOR_EACH (const ConditionCount, condition, &records->conditions)
        if (condition->count > 0 || !hits_only)
            VECTOR_PUSH(&copy.conditions, *condition);
    VECTOR_EACH (const RegionCount, region, &records->regions)
        if (region->count > 0 || !hits_only)
            VECTOR_PUSH(&copy.regions, *region);
    return copy;
}

static unsigned origins_of(const Fragment *fragment) {
    if (!fragment->compiled)
        return FROM_REPORT | (fragment->records.branches.count > 0 ? FROM_REPORT_WITH_BRANCHES : 0);
    VECTOR_EACH (const LineCount, line, &fragment->records.lines)
        if (line->count > 0)
            return FROM_NOTES | FROM_COUNTERS | (fragment->in_tree ? FROM_TREE_WITH_COUNTERS : 0);
    return FROM_NOTES | (fragment->stale ? FROM_STALE_COUNTERS : 0);
}

static void note_origin(FileSum *file, size_t input, const Name *version, unsigned origins,
                        uint64_t built) {
    file->built = earliest_known(file->built, built);
    file->first_input = LESSER(file->first_input, input);
    file->origins |= origins;
    if (version != NULL && file->version != NULL && version != file->version)
        file->total.clashes |= CLASH_VERSION;
    file->version = version ? version : file->version;
}

void coverage_sum_add(CoverageSum *sum, Fragment *fragment, size_t input) {
    bool in_test =
        sum->detail != TESTS_IGNORED && fragment->test != NULL && fragment->share != SHARE_TOTAL;
    if (in_test)
        note_test(sum, fragment->test);
    if (records_empty(&fragment->records))
        return;
    unsigned clashes = records_order(&fragment->records), origins = origins_of(fragment);
    Records of_test = {0};
    if (in_test)
        of_test = copy_for_test(&fragment->records, sum->detail == TESTS_HITS);

    FileSum *file = locked_file(sum, fragment->path);
    note_origin(file, input, fragment->version, origins, fragment->built);
    file->total.clashes |= clashes;
    if (fragment->share != SHARE_TEST)
        record_sum_add(&file->total, &fragment->records);
    if (!records_empty(&of_test))
        record_sum_add(sum_of_test(file, fragment->test), &of_test);
    pthread_mutex_unlock(&file->lock);
    records_clear(&fragment->records);
    records_free(&of_test);
}

void coverage_sum_omit(CoverageSum *sum, const Name *path, const char *reason) {
    FileSum *file = locked_file(sum, path);
    file->omitted = reason;
    pthread_mutex_unlock(&file->lock);
}

void file_sum_absorb(FileSum *file, FileSum *other) {
    file->omitted = other->omitted ? other->omitted : file->omitted;
    note_origin(file, other->first_input, other->version, other->origins, other->built);
    record_sum_absorb(&file->total, &other->total);
    VECTOR_EACH (TestSum, test, &other->tests)
        record_sum_absorb(sum_of_test(file, test->test), &test->sum);
    free_tests(other);
}

void coverage_sum_absorb(CoverageSum *sum, CoverageSum *other) {
    for (size_t i = 0; i < other->tests.count; i++)
        note_test(sum, other->tests.items[i]);
    for (size_t i = 0; i < other->files.count; i++) {
        FileSum *file = locked_file(sum, other->files.items[i]->path);
        file_sum_absorb(file, other->files.items[i]);
        pthread_mutex_unlock(&file->lock);
    }
}

static int order_tests(const void *a, const void *b) {
    return name_compare(((const TestRecords *)a)->test, ((const TestRecords *)b)->test);
}

/* A test's functions take their lines from the total, so that both agree. */
static void place_functions(FunctionCounts *functions, const RecordSum *total) {
    size_t kept = 0;
    VECTOR_EACH (FunctionCount, function, functions) {
        size_t index = map_get(&total->function_by_symbol, name_key(function->symbol));
        if (index == MAP_ABSENT)
            continue;
        function->line = total->records.functions.items[index].line;
        function->end_line = total->records.functions.items[index].end_line;
        functions->items[kept++] = *function;
    }
    functions->count = kept;
}

void file_sum_finish(FileSum *file, FileCoverage *finished) {
    VECTOR_EACH (TestSum, test, &file->tests) {
        place_functions(&test->sum.records.functions, &file->total);
        VECTOR_PUSH(&finished->tests, (TestRecords){test->test, record_sum_finish(&test->sum)});
    }
    VECTOR_SORT(&finished->tests, order_tests);
    free_tests(file);
    finished->built = file->built;
    finished->records = record_sum_finish(&file->total);
    VECTOR_EACH (TestRecords, test, &finished->tests)
        records_keep_shared(&test->records, &finished->records);
    number_positioned_arms(finished);
    join_twin_functions(finished);
}
