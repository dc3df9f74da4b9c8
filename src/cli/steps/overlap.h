/* Overlap between loaded datasets, for `covlap overlap` and `covlap report --baseline`. */
#ifndef COVLAP_CLI_STEPS_OVERLAP_H
#define COVLAP_CLI_STEPS_OVERLAP_H

#include "analyze/overlap/overlap.h"
#include "cli/run.h"
#include "emit/site/site.h"

/* Gives each input with a profile its event: the one that --event names, or else the one that
 * matches the first profile's. */
bool overlap_choose_events(Run *run, OverlapInput *inputs, size_t count);

/* By whatever method the inputs allow. Functions are placed in the coverage of `linked`, which may
 * be NULL. Release the overlap even after a failure. */
bool overlap_compare(Run *run, OverlapInput base, OverlapInput test, const Dataset *linked,
                     Overlap *overlap);

/* The values of {{#key}}{{>overlap-matrix.html}}{{/key}}; it chooses the inputs' events. NULL if
 * they have no similarity. */
const Value *overlap_matrix_value(Run *run, Site *site, OverlapInput *inputs, size_t count);

/* Adds a page and a card if the baseline holds a profile; otherwise it does nothing. */
bool report_add_overlap(Run *run, const Dataset *baseline, const Dataset *current, Site *site);

#endif
