#include "merge/adjust.h"

#include "base/number.h"

static void clear_if_lineless(Records *records) {
    if (records->lines.count == 0)
        records_clear(records);
}

void coverage_clear_lineless(Coverage *coverage) {
    VECTOR_EACH (FileCoverage, file, &coverage->files) {
        clear_if_lineless(&file->records);
        VECTOR_EACH (TestRecords, test, &file->tests)
            clear_if_lineless(&test->records);
    }
}

static void take_off(uint64_t *count, uint64_t earlier) {
    *count -= LESSER(*count, earlier);
}

static void subtract_records(Records *records, const Records *baseline) {
    VECTOR_EACH (LineCount, line, &records->lines) {
        const LineCount *earlier = line_find(&baseline->lines, line->line);
        take_off(&line->count, earlier ? earlier->count : 0);
    }
    VECTOR_EACH (BranchCount, arm, &records->branches) {
        const BranchCount *earlier =
            branch_find(&baseline->branches, arm->line, arm->block, arm->id);
        take_off(&arm->taken, earlier ? earlier->taken : 0);
    }
    Map by_symbol = {0};
    for (size_t i = 0; i < baseline->functions.count; i++)
        map_set(&by_symbol, name_key(baseline->functions.items[i].symbol), i);
    VECTOR_EACH (FunctionCount, function, &records->functions) {
        size_t index = map_get(&by_symbol, name_key(function->symbol));
        take_off(&function->hits, index == MAP_ABSENT ? 0 : baseline->functions.items[index].hits);
    }
    map_free(&by_symbol);
}

void coverage_subtract(Coverage *coverage, const Coverage *baseline) {
    VECTOR_EACH (FileCoverage, file, &coverage->files) {
        const FileCoverage *earlier = coverage_find(baseline, file->path);
        if (earlier)
            subtract_records(&file->records, &earlier->records);
    }
}
