/* What a change did to coverage: each line's category, from a patch, a baseline, or both. */
#ifndef COVLAP_ANALYZE_CHANGE_CHANGE_H
#define COVLAP_ANALYZE_CHANGE_CHANGE_H

#include "analyze/totals.h"
#include "base/error.h"
#include "base/notice.h"
#include "model/dataset.h"
#include "model/patch.h"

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

/* The added lines that are code, and how many of them were hit. */
Tally change_patch_tally(const ChangeCounts *counts);
/* With a baseline: its lines, less the excluded ones, and today's. */
Tally change_baseline_tally(const ChangeCounts *counts);
Tally change_current_tally(const ChangeCounts *counts);
uint64_t change_regression_count(const ChangeCounts *counts);

typedef struct {
    uint32_t line;
    ChangeCategory category;
} ChangedLine;

typedef struct {
    const FileCoverage *file;
    const FilePatch *patch; /* NULL if the patch leaves the file alone */
    /* By current line number, in order. Lines that are as they were (CBC and UBC) and deleted ones
     * are only counted. */
    VECTOR(ChangedLine) lines;
    ChangeCounts counts;
} FileChange;

/* An example of each side when no paths matched, so that the counts cannot be trusted. */
typedef struct {
    const Name *stray; /* NULL: all is well */
    const Name *covered;
} PathMismatch;

/* A source that the change's figures ought to hold, and do not. */
typedef struct {
    Str name;
    const char *why;
} Unmeasured;

typedef VECTOR(Unmeasured) UnmeasuredFiles;

/* It borrows the coverage and the patch. Threads may share it. */
typedef struct {
    bool has_patch, has_baseline;
    /* Only the files that the patch touches or whose coverage differs, in the coverage's order. */
    VECTOR(FileChange) files;
    ChangeCounts counts; /* of all files, deleted ones too; only GNC and UNC without a baseline */
    UnmeasuredFiles unmeasured; /* in order of name */
    PathMismatch patch_mismatch, baseline_mismatch;
} Change;

typedef struct {
    const Dataset *current;
    const Coverage *baseline; /* may be NULL; loaded without anything that reads source text */
    const Patch *patch;       /* may be NULL */
    Str root;
    Str patch_folder; /* absolute: where the patch's relative paths should start */
    /* Whether the path filters keep a file of the current tree. NULL keeps all. */
    bool (*keeps)(void *context, Str path);
    void *context;
    NamePool *names;
    Notices *notices;
} ChangeInputs;

Change change_measure(const ChangeInputs *inputs);
void change_free(Change *change);

/* NULL if nothing about the file changed, or if `change` is NULL. */
const FileChange *change_of_file(const Change *change, const FileCoverage *file);
/* Whether a line from `first` to `last` is a regression. `file` may be NULL. */
bool change_has_regression(const FileChange *file, uint32_t first, uint32_t last);
/* Replaces `runs` with the file's regressions, joined where no other line record comes between. */
void change_regression_runs(const FileChange *file, LineRanges *runs);
/* Replaces `text` with the first few of those runs: "12-15, 40, and 3 more". */
void change_describe_regressions(Buffer *text, const FileChange *file);

typedef VECTOR(const FileChange *) FileChangeList;
/* Change.files, those with the most regressions first. The caller frees the vector. */
FileChangeList change_worst_first(const Change *change);

/* The tables `change` (lines by category), `changed_files`, and `patch` (one row). */
Table change_table(const Change *change);
Table change_files_table(const Change *change);
Table change_patch_table(const Change *change);
Table change_unmeasured_table(const Change *change);

#endif
