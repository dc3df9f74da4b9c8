/* The one way from inputs to a dataset: find, read in parallel, merge, resolve and filter. */
#ifndef COVLAP_CLI_LOAD_H
#define COVLAP_CLI_LOAD_H

#include "cli/run.h"
#include "merge/filter.h"
#include "read/discover.h"

typedef struct {
    ReadOptions read;
    FilterOptions filter;
    TestDetail tests;
    const char *test_name;    /* for fragments that name no test; may be NULL */
    const char *input_format; /* NULL: by content */
    bool keep_going;
    bool runs;          /* each input is one run of the same tests */
    bool allow_empty;   /* finding no data at all is not an error */
    bool needs_sources; /* a missing source file gets a notice */
} LoadPlan;

/* What the shared options ask for. A command then sets what it needs, such as read.graphs. */
LoadPlan load_plan(const Run *run);
/* The caller frees its `outputs`. */
Discovery load_discovery(const Run *run, const LoadPlan *plan);

/* Each input is a file, a folder, "-" or "@LIST". On failure the dataset is left empty. */
bool load_dataset(Run *run, const LoadPlan *plan, const char *const *inputs, size_t input_count,
                  Dataset *dataset);
/* Its first step, without --runs and --strict. */
bool load_sum(Run *run, const LoadPlan *plan, const char *const *inputs, size_t input_count,
              Dataset *dataset);
/* As load_dataset, for the command's own operands. */
bool load_operands(Run *run, const LoadPlan *plan, Dataset *dataset);
/* One dataset for each operand. They start zeroed, and are the caller's to free even on failure. */
bool load_each_operand(Run *run, LoadPlan plan, Dataset *datasets);
/* Fails, saying what the inputs held instead, unless there is coverage. */
bool load_require_coverage(Run *run, const Dataset *dataset);

#endif
