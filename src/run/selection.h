/* The one place that decides whether a test runs. Every run records a snapshot of the work tree and
 * the build, so that a later one with --affected has something to compare with. */
#ifndef COVLAP_RUN_SELECTION_H
#define COVLAP_RUN_SELECTION_H

#include "model/table.h"
#include "read/test_data/format.h"
#include "run/job.h"

/* In a suite, says that the runner judges this test by what it prints: "tap" or "other". */
#define PROTOCOL_VARIABLE "COVLAP_PROTOCOL"

typedef struct {
    bool affected, dry_run;
    TextList ignored_changes; /* globs; borrowed */
} SelectionOptions;

/* Sets job->selection. In a member of a suite, the suite's options hold. A dry run also points
 * job->output at a folder of its own, so nothing that follows can change the stored tests. */
bool selection_open(Job *job, SelectionOptions options, Error *error);
void selection_close(Selection *selection);
/* Tells the members of job->suite, before any starts. */
bool selection_share(const Job *job, Error *error);

/* `test` is as test_identify left it, without counts, and gets its `state`. False means that its
 * stored data has been carried over, and stands for a run that passed. It is asked for each lone
 * test and each case, and before CTest starts for each of its tests; one that is carried over still
 * runs if a fixture requires that. */
bool test_must_run(const Job *job, TestFile *test);
/* Notes that the test starts. False in a dry run, where it must not. */
bool test_may_start(const Job *job, const TestFile *test);
/* Whether a later run with --affected needs to know what it prints. */
bool test_needs_listener(const Job *job, const TestFile *test);
/* Whether processes outlived it when it last ran, as a fixture's server does. */
bool test_left_processes(const Job *job, const TestFile *test);
bool is_dry_run(const Job *job);

/* `affected`: a row for each test that was decided, by name. It is empty without --affected. */
Table selection_table(const Selection *selection);

#endif
