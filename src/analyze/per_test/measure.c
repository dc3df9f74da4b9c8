#include "analyze/per_test/per_test.h"

#include "analyze/per_test/set_cover.h"

/* Every point of the project has a number, and each test is the set of those that it hits outside
 * test code. */
typedef struct {
    const Coverage *coverage;
    bool fold_instances;
    const FileCoverage *file; /* at hand */
    bool only_test_code;      /* and then it counts after all */
    TestResult *results;
    PointSet *sets;
    Map test_index;              /* by name */
    Map function_index;          /* by symbol, within the file at hand */
    VECTOR(size_t) first_points; /* of each file, whose lines come first */
    size_t point_count;
} Survey;

static int compare_branches(const void *left, const void *right) {
    return branch_order(left, right);
}

static int compare_conditions(const void *left, const void *right) {
    return condition_order(left, right);
}

static int compare_regions(const void *left, const void *right) {
    return region_order(left, right);
}

static void add_point(Survey *survey, size_t test, Metric metric, size_t point, uint32_t line) {
    if (survey->only_test_code || !is_test_code(survey->file, line))
        VECTOR_PUSH(&survey->sets[test], (uint32_t)point);
    survey->results[test].totals.of[metric].hit++;
}

/* Folded instances share the point of the first one on their line. */
static void index_functions(Survey *survey, const FunctionCounts *functions) {
    map_clear(&survey->function_index);
    for (size_t i = 0, first = 0; i < functions->count; i++) {
        const FunctionCount *function = &functions->items[i];
        if (!survey->fold_instances || function->line == 0 ||
            function->line != functions->items[first].line)
            first = i;
        map_set(&survey->function_index, name_key(function->symbol), first);
    }
}

/* `last_test` holds, for each function point, one more than the last test that hit it. */
static void add_functions(Survey *survey, size_t test, const FunctionCounts *own, size_t base,
                          size_t *last_test) {
    VECTOR_EACH (const FunctionCount, function, own) {
        size_t index = map_get(&survey->function_index, name_key(function->symbol));
        if (function->hits > 0 && index != MAP_ABSENT && last_test[index] != test + 1) {
            last_test[index] = test + 1;
            add_point(survey, test, METRIC_FUNCTIONS, base + index,
                      survey->file->records.functions.items[index].line);
        }
    }
}

/* A test's next line is most often the file's next line, which saves the search. */
static void add_lines(Survey *survey, size_t test, const LineCounts *own, const LineCounts *all,
                      size_t base) {
    size_t index = 0;
    VECTOR_EACH (const LineCount, line, own) {
        if (index >= all->count || all->items[index].line != line->line)
            index = lines_from(all, line->line);
        if (line->count > 0 && index < all->count && all->items[index].line == line->line)
            add_point(survey, test, METRIC_LINES, base + index, line->line);
        index++;
    }
}

static void add_branches(Survey *survey, size_t test, const BranchCounts *own,
                         const BranchCounts *all, size_t base) {
    VECTOR_EACH (const BranchCount, branch, own) {
        const BranchCount *found =
            branch->taken > 0 && all->count > 0
                ? bsearch(branch, all->items, all->count, sizeof *branch, compare_branches)
                : NULL;
        if (found && !(found->flags & BRANCH_UNREACHABLE))
            add_point(survey, test, METRIC_BRANCHES, base + (size_t)(found - all->items),
                      found->line);
    }
}

static void add_conditions(Survey *survey, size_t test, const ConditionCounts *own,
                           const ConditionCounts *all, size_t base) {
    VECTOR_EACH (const ConditionCount, condition, own) {
        const ConditionCount *found =
            condition->count > 0 && all->count > 0
                ? bsearch(condition, all->items, all->count, sizeof *condition, compare_conditions)
                : NULL;
        if (found && !found->unreachable)
            add_point(survey, test, METRIC_CONDITIONS, base + (size_t)(found - all->items),
                      found->line);
    }
}

static void add_regions(Survey *survey, size_t test, const RegionCounts *own,
                        const RegionCounts *all, size_t base) {
    VECTOR_EACH (const RegionCount, region, own) {
        const RegionCount *found =
            region->count > 0 && all->count > 0
                ? bsearch(region, all->items, all->count, sizeof *region, compare_regions)
                : NULL;
        if (found)
            add_point(survey, test, METRIC_REGIONS, base + (size_t)(found - all->items),
                      found->line);
    }
}

static void survey_file(Survey *survey, const FileCoverage *file) {
    const Records *all = &file->records;
    survey->file = file;
    size_t lines = survey->point_count, functions = lines + all->lines.count;
    size_t branches = functions + all->functions.count, conditions = branches + all->branches.count;
    VECTOR_PUSH(&survey->first_points, lines);
    size_t regions = conditions + all->conditions.count;
    survey->point_count = regions + all->regions.count;

    index_functions(survey, &all->functions);
    size_t *last_test = allocate_zeroed(all->functions.count, sizeof *last_test);
    VECTOR_EACH (const TestRecords, own, &file->tests) {
        size_t test = map_get(&survey->test_index, name_key(own->test));
        if (test == MAP_ABSENT)
            continue;
        add_lines(survey, test, &own->records.lines, &all->lines, lines);
        add_functions(survey, test, &own->records.functions, functions, last_test);
        add_branches(survey, test, &own->records.branches, &all->branches, branches);
        add_conditions(survey, test, &own->records.conditions, &all->conditions, conditions);
        add_regions(survey, test, &own->records.regions, &all->regions, regions);
    }
    free(last_test);
}

static void add_unique_branch(UniqueRuns *runs, const FileCoverage *file, uint32_t line) {
    if (runs->count == 0 || VECTOR_LAST(runs).file != file || VECTOR_LAST(runs).lines.first != line)
        VECTOR_PUSH(runs, (UniqueRun){file, {line, line}});
}

static void find_unique(const Survey *survey, size_t test, const uint32_t *reached_by) {
    TestResult *result = &survey->results[test];
    size_t file_index = 0, run_end = SIZE_MAX;
    VECTOR_EACH (const uint32_t, point, &survey->sets[test]) {
        if (reached_by[*point] != 1)
            continue;
        result->unique_points++;
        while (file_index + 1 < survey->first_points.count &&
               survey->first_points.items[file_index + 1] <= *point)
            file_index++;
        const FileCoverage *file = &survey->coverage->files.items[file_index];
        size_t index = *point - survey->first_points.items[file_index];
        size_t arm = index - file->records.lines.count - file->records.functions.count;
        if (index >= file->records.lines.count) {
            if (arm < file->records.branches.count)
                add_unique_branch(&result->unique_branches, file,
                                  file->records.branches.items[arm].line);
            continue;
        }
        uint32_t line = file->records.lines.items[index].line;
        result->unique_lines++;
        if (index > 0 && *point == run_end)
            VECTOR_LAST(&result->unique_runs).lines.last = line;
        else
            VECTOR_PUSH(&result->unique_runs, (UniqueRun){file, {line, line}});
        run_end = (size_t)*point + 1;
    }
}

static void judge_tests(const Survey *survey, TestResults *results) {
    size_t count = results->tests.count;
    uint32_t *reached_by = allocate_zeroed(survey->point_count, sizeof *reached_by);
    for (size_t test = 0; test < count; test++)
        VECTOR_EACH (const uint32_t, point, &survey->sets[test])
            reached_by[*point]++;
    for (size_t test = 0; test < count; test++) {
        find_unique(survey, test, reached_by);
        if (survey->results[test].unique_lines > 0)
            VECTOR_FREE(&survey->results[test].unique_branches);
        results->branches_only_count += survey->results[test].unique_branches.count > 0;
        results->redundant_count +=
            survey->results[test].unique_points == 0 && !survey->results[test].lost_counts;
    }
    free(reached_by);

    SetIndices subset = set_cover(survey->sets, count, survey->point_count);
    VECTOR_EACH (const size_t, test, &subset)
        survey->results[*test].subset_rank = ++results->subset_size;
    VECTOR_FREE(&subset);
    VECTOR_EACH (TestResult, test, &results->tests)
        if (test->lost_counts && test->subset_rank == 0)
            test->subset_rank = ++results->subset_size;
}

static bool has_only_test_code(const Coverage *coverage) {
    VECTOR_EACH (const FileCoverage, file, &coverage->files)
        if (!is_test_code(file, 0))
            return false;
    return true;
}

TestResults tests_measure(const Coverage *coverage, bool fold_instances) {
    size_t count = coverage->tests.count;
    TestResults results = {.tests = {allocate_zeroed(count, sizeof(TestResult)), count, count}};
    Survey survey = {.coverage = coverage,
                     .fold_instances = fold_instances,
                     .only_test_code = has_only_test_code(coverage),
                     .results = results.tests.items,
                     .sets = allocate_zeroed(count, sizeof(PointSet))};
    Totals project = totals_of_coverage(coverage, fold_instances);
    for (size_t test = 0; test < count; test++) {
        const StoredTest *stored = coverage_stored_test(coverage, coverage->tests.items[test]);
        survey.results[test].name = coverage->tests.items[test];
        survey.results[test].lost_counts = stored && stored->lost_counts;
        for (int metric = 0; metric < METRIC_COUNT; metric++)
            survey.results[test].totals.of[metric].found = project.of[metric].found;
        map_set(&survey.test_index, name_key(coverage->tests.items[test]), test);
    }
    VECTOR_EACH (const FileCoverage, file, &coverage->files)
        survey_file(&survey, file);
    judge_tests(&survey, &results);

    for (size_t test = 0; test < count; test++)
        VECTOR_FREE(&survey.sets[test]);
    free(survey.sets);
    VECTOR_FREE(&survey.first_points);
    map_free(&survey.test_index);
    map_free(&survey.function_index);
    return results;
}

void tests_free(TestResults *results) {
    VECTOR_EACH (TestResult, test, &results->tests) {
        VECTOR_FREE(&test->unique_runs);
        VECTOR_FREE(&test->unique_branches);
    }
    VECTOR_FREE(&results->tests);
}
