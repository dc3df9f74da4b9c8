/* Comparisons of runs, as the options ask for them. */
#ifndef COVLAP_CLI_STEPS_DIFF_H
#define COVLAP_CLI_STEPS_DIFF_H

#include "analyze/diff/diff.h"
#include "cli/run.h"
#include "emit/pages/diff.h"

/* The options of `covlap diff`. Free them whatever the status. */
Status diff_read_options(Run *run, DiffOptions *options);

/* Adds the comparison page, with links into the coverage of `linked`, which may be NULL. */
void diff_pages(Run *run, Site *site, const Dataset *linked, DiffPage content);

/* For a page that has no comparison of its own: the values of diff-flame.html, or NULL. Both inputs
 * have a profile and an event. */
const Value *diff_flame_of_inputs(Run *run, Site *site, const Dataset *linked, DiffInput base,
                                  DiffInput other);

/* The comparison page and its card, if both datasets hold a profile. */
void report_add_diff(Run *run, const Dataset *baseline, const Dataset *current, Site *site);

#endif
