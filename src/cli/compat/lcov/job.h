/* One invocation of lcov, geninfo or genhtml: its settings, turned into an ordinary run. */
#ifndef COVLAP_CLI_COMPAT_LCOV_JOB_H
#define COVLAP_CLI_COMPAT_LCOV_JOB_H

#include "analyze/totals.h"
#include "cli/command.h"
#include "cli/compat/lcov/settings.h"
#include "cli/load.h"

typedef struct {
    Settings settings;
    Arguments arguments;
    Run run;
    const char *folder; /* the current one */
    /* Lists that the load plan borrows. */
    TextList include, exclude, within;
    Substitutions substitutions;
    bool data_on_stdout; /* so that progress goes to standard error */
    bool gate_failed;
    Totals captured; /* over all of a capture's tracefiles */
} Job;

typedef struct {
    Tool tool;
    const Command *command; /* the tool's own, for its help */
    const Command *native;  /* whose options the run has */
    /* Optional: adds to Job.arguments before the run begins. */
    bool (*translate)(Job *job, Error *error);
    /* Reports a failure in Job.run.error. */
    bool (*perform)(Job *job);
} ToolSteps;

/* The exit status is lcov's: 1 for a bad flag or a failed gate, and 255 for any other failure. */
Status job_main(const ToolSteps *steps, int argc, char **argv);

/* Adds the native options for the settings that all the tools have. */
bool job_translate(Job *job, Error *error);
/* Once the run has begun: --substitute and geninfo_adjust_src_path. */
bool job_compile_substitutions(Job *job);
/* Adds a native option for each value of a setting. */
bool job_forward(Job *job, Setting setting, OptionId option, Error *error);
/* Absolute and normalised. It lives as long as the job. */
const char *job_absolute(Job *job, const char *path);
/* Adds patterns, in which only * and ? are special, to a list of globs. */
void job_add_patterns(Job *job, TextList *globs, const TextList *patterns);

bool job_counts_branches(const Job *job);
/* Gives a plan lcov's defaults and the job's settings. Markers apply when `capturing`. */
void job_adapt_plan(Job *job, LoadPlan *plan, bool capturing);
/* Loads tracefiles, whose names may be globs. Each is announced with `announcement`. */
bool job_load_tracefiles(Job *job, const LoadPlan *plan, const TextList *names,
                         const char *announcement, Dataset *dataset);
/* Writes to standard output for a NULL path or "-". */
bool job_write_tracefile(Job *job, const Dataset *dataset, const char *path);

/* One line of progress, unless --quiet. */
PRINTF_LIKE(2) void job_say(const Job *job, const char *format, ...);
/* "  lines......: 75.0% (3 of 4 lines)" */
void job_say_rate(const Job *job, const Totals *totals, Metric metric, int decimals);
/* --fail-under-lines and --fail-under-branches. False only for a value that is no number. */
bool job_check_rates(Job *job, const Totals *totals);

/* lcov -c and geninfo. With a NULL output, each data file gets a tracefile beside it. */
bool job_capture(Job *job, const TextList *folders, const char *output);
/* lcov -z */
bool job_zero_counters(Job *job);
/* lcov -l */
bool job_list(Job *job, const Coverage *coverage);

#endif
