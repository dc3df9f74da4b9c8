/* Merged, filtered coverage of a whole project. Nothing changes it once it is loaded, so threads
 * may share it. */
#ifndef COVLAP_MODEL_COVERAGE_H
#define COVLAP_MODEL_COVERAGE_H

#include "base/map.h"
#include "model/run_hits.h"
#include "model/source.h"
#include "model/stored_test.h"

typedef struct {
    uint32_t first, last;
} LineRange;

typedef VECTOR(LineRange) LineRanges;

typedef enum {
    TESTS_IGNORED,
    TESTS_HITS,  /* per test, only the records that it hit; an unnamed test is named by its input */
    TESTS_WHOLE, /* per test, every record, named likewise */
    TESTS_AS_WRITTEN, /* per test, every record; an unnamed test stays unnamed */
} TestDetail;

typedef struct {
    const Name *test; /* empty for an unnamed one */
    Records records;  /* without graphs */
} TestRecords;

typedef struct {
    const Name *symbol;
    size_t size;
    char text[];
} DisplayName;

/* Of one function. Each is NULL until function_add_name has needed it, on any thread. */
typedef struct {
    _Atomic(DisplayName *) decoded;
    _Atomic(DisplayName *) in_source; /* only for the first function of a line */
} DisplayNames;

typedef struct {
    const Name *path; /* normalised: absolute if resolved, else as the input gave it */
    Str name;         /* to show: the end of `path`, relative to the root if it lies under it */
    SourceProvider
        sources;          /* the way to its text, for the name of a symbol that cannot be decoded */
    bool has_source;      /* the source loader can read it */
    bool has_branch_data; /* branches were measured, whether or not the file has any */
    size_t source_size;   /* in bytes, to order work by; 0 if it has not been read */
    uint64_t built;       /* its earliest Fragment.built; 0: unknown */
    const char *doubt;    /* why its figures may be wrong, in static words; usually NULL */
    Records records; /* excluded ones are gone. Empty only for a file that --all-sources added or
                        whose records were all excluded */
    LineCounts excluded;        /* the line records that markers and patterns removed, in order */
    LineRanges excluded_ranges; /* every excluded source line, code or not; ordered and disjoint */
    LineRanges test_code;       /* ordered and disjoint; 0 to UINT32_MAX for a whole file */
    LineCounts unsteady;        /* lines that only some runs hit; the count is how many did */
    RunHits run_hits;           /* empty unless runs were compared */
    VECTOR(TestRecords) tests;  /* ordered by name; empty under TESTS_IGNORED */
    VECTOR(DisplayNames) display_names; /* for each function */
} FileCoverage;

typedef struct {
    VECTOR(FileCoverage) files; /* ordered by path */
    VECTOR(const Name *) tests; /* every test, even one that hit nothing, ordered by name */
    StoredTests stored;         /* those that covlap ran, ordered by name */
    Map by_path;
    size_t run_count; /* 0 unless runs were compared */
} Coverage;

/* `path` is a file's path, or any input's spelling of it. NULL if there is no such file. */
const FileCoverage *coverage_find(const Coverage *coverage, const Name *path);
/* NULL unless covlap ran the test of that name. */
const StoredTest *coverage_stored_test(const Coverage *coverage, const Name *name);
bool line_ranges_contain(const LineRanges *ranges, uint32_t line);

static inline bool is_test_code(const FileCoverage *file, uint32_t line) {
    return line_ranges_contain(&file->test_code, line);
}

static inline size_t file_run_count(const FileCoverage *file) {
    return file->run_hits.count / run_row_words(&file->records);
}

static inline Hits hits_in_run(const FileCoverage *file, size_t run) {
    return (Hits){&file->records, file->run_hits.items + run * run_row_words(&file->records)};
}

/* Stands for the set of runs that hit the record with this bit of a row. */
static inline uint64_t hash_runs(const FileCoverage *file, size_t bit) {
    uint64_t hash = 0;
    for (size_t run = 0; run < file_run_count(file); run++)
        hash = map_key(hash, 1 + row_has(hits_in_run(file, run).row, bit));
    return hash;
}

/* Whether some runs hit it and others did not. */
static inline bool is_unsteady(const FileCoverage *file, size_t bit) {
    size_t hits = 0;
    for (size_t run = 0; run < file_run_count(file); run++)
        hits += row_has(hits_in_run(file, run).row, bit);
    return hits > 0 && hits < file_run_count(file);
}

void file_coverage_free(FileCoverage *file);
void coverage_free(Coverage *coverage);

#endif
