/* What a change did to coverage: the category of each line, function and branch arm, from a patch,
 * a baseline, or both. Arms that exist only because of exceptions have none. */
#ifndef COVLAP_ANALYZE_CHANGE_CHANGE_H
#define COVLAP_ANALYZE_CHANGE_CHANGE_H

#include "analyze/totals.h"
#include "base/error.h"
#include "base/notice.h"
#include "model/dataset.h"
#include "model/patch.h"

/* Lines, functions and branches: the metrics that have categories. */
enum { CHANGE_METRICS = METRIC_BRANCHES + 1 };

/* genhtml's categories, in the order in which tables list them. */
typedef enum {
    CHANGE_UNC, /* added, not hit */
    CHANGE_LBC, /* was hit, is not */
    CHANGE_UIC, /* had no record, is not hit */
    CHANGE_UBC, /* not hit in either run */
    CHANGE_GBC, /* was not hit, is */
    CHANGE_GIC, /* had no record, is hit */
    CHANGE_GNC, /* added, hit */
    CHANGE_CBC, /* hit in both runs */
    CHANGE_EUB, /* was not hit, has no record */
    CHANGE_ECB, /* was hit, has no record */
    CHANGE_DUB, /* deleted, was not hit */
    CHANGE_DCB, /* deleted, was hit */
    CHANGE_NONE,
} ChangeCategory;

/* "UNC", and "new and uncovered". Not for CHANGE_NONE. */
const char *change_code(ChangeCategory category);
const char *change_words(ChangeCategory category);

/* Uncovered, and not so before: what a reviewer must see. */
static inline bool change_is_regression(ChangeCategory category) {
    return category <= CHANGE_UIC;
}

typedef struct {
    uint64_t of[CHANGE_NONE];
} ChangeCounts;

/* What was added, and how much of that was hit. */
Tally change_patch_tally(const ChangeCounts *counts);
/* With a baseline: what it had, less what is excluded now. */
Tally change_baseline_tally(const ChangeCounts *counts);
uint64_t change_regression_count(const ChangeCounts *counts);

/* A line, or the functions or arms of one category on a line. */
typedef struct {
    uint32_t line; /* as it is numbered now */
    uint32_t count;
    ChangeCategory category;
    const Name *symbol; /* of the first function */
} ChangedPoint;

typedef VECTOR(ChangedPoint) ChangedPoints;

typedef struct {
    const Name *path;
    Str name;
    const FileCoverage *file; /* NULL if only the baseline has data for it */
    const FilePatch *patch;   /* NULL if the patch leaves the file alone */
    /* In order of line. What is as it was (CBC and UBC) and what was deleted is only counted. */
    ChangedPoints points[CHANGE_METRICS];
    ChangeCounts counts[CHANGE_METRICS];
} FileChange;

/* An example of each side when no paths matched, so that the counts cannot be trusted. */
typedef struct {
    const Name *stray; /* NULL: all is well */
    const Name *covered;
} PathMismatch;

/* Code that the change's figures ought to hold, and do not. */
typedef struct {
    Str name;
    const char *why;
    uint32_t line; /* 0: the whole file */
} Unmeasured;

typedef VECTOR(Unmeasured) UnmeasuredFiles;

/* It borrows the coverage and the patch. Threads may share it. */
typedef struct {
    bool has_patch, has_baseline;
    /* Whether the current run measured a metric, and whether the baseline did too. */
    bool measured[CHANGE_METRICS], compared[CHANGE_METRICS];
    /* Only the files that the patch touches or whose coverage differs, in order of path. */
    VECTOR(FileChange) files;
    /* Of all files, deleted ones too; only GNC and UNC unless the metric is compared. */
    ChangeCounts counts[CHANGE_METRICS];
    Totals current;             /* only with a baseline */
    UnmeasuredFiles unmeasured; /* in order of name and line */
    uint64_t unused_lines;      /* added statements in functions that the compiler left out */
    Str without_branches;       /* a file that gains code whose branches were not measured */
    PathMismatch patch_mismatch, baseline_mismatch;
} Change;

/* Questions about a path of the current tree. */
typedef struct {
    bool (*keeps)(void *context, Str path); /* the path filters do */
    bool (*is_test)(void *context, Str path);
    bool (*is_edited)(void *context, const FileCoverage *file); /* since it was compiled */
    void *context;
} TreeFacts;

typedef struct {
    const Dataset *current;
    const Dataset *baseline; /* may be NULL; loaded without anything that reads source text */
    const Patch *patch;      /* may be NULL */
    Str root;
    Str patch_folder; /* absolute: where the patch's relative paths should start */
    bool fold_instances;
    TreeFacts tree;
    NamePool *names;
    Notices *notices;
} ChangeInputs;

Change change_measure(const ChangeInputs *inputs);
void change_free(Change *change);

/* NULL if nothing about the file changed, or if `change` is NULL. */
const FileChange *change_of_file(const Change *change, const FileCoverage *file);
/* Whether there is a regression from line `first` to `last`. `file` may be NULL. */
bool change_has_regression(const FileChange *file, Metric metric, uint32_t first, uint32_t last);
/* Of all metrics. */
uint64_t change_file_regressions(const FileChange *file);

/* Regressions of one kind that lie together: lines that no other line record separates, or the
 * functions or arms of one line. */
typedef struct {
    LineRange lines;
    uint64_t count;
    ChangeCategory category; /* of the first */
    const Name *symbol;
} ChangeRun;

typedef VECTOR(ChangeRun) ChangeRuns;

typedef enum {
    RUNS_BY_CATEGORY,
    /* What to send a reader to: categories are joined, and a function or an arm is left out if
     * its line is newly uncovered too. */
    RUNS_TO_REVIEW,
} RunKind;

/* Replaces `runs`. */
void change_runs(const FileChange *file, Metric metric, RunKind kind, ChangeRuns *runs);
/* Whether a run of lines has no counts now, as when nothing uses an inline function any more. */
bool change_run_is_unused(const FileChange *file, const ChangeRun *run);
/* Both replace `text` with the first few runs, the second with those to review: "12-15, 40, and 3
 * more". They are true if the list is cut. */
bool change_describe_runs(Buffer *text, const ChangeRuns *runs);
bool change_describe_regressions(Buffer *text, const FileChange *file, Metric metric);

#define CHANGE_FULL_LIST "covlap summary --by change lists every place"

typedef VECTOR(const FileChange *) FileChangeList;
/* Change.files, those with the most regressions first, and tests after the code they test. The
 * caller frees the vector. */
FileChangeList change_worst_first(const Change *change);

/* The tables `change` (by category), `changed_files`, `patch` (one row), `newly_uncovered` (every
 * run) and `unmeasured`. */
Table change_table(const Change *change);
Table change_files_table(const Change *change);
Table change_patch_table(const Change *change);
Table change_regressions_table(const Change *change);
Table change_unmeasured_table(const Change *change);

#endif
