/* --affected and its companions, for `run` and `test`. */
#ifndef COVLAP_CLI_STEPS_SELECTION_H
#define COVLAP_CLI_STEPS_SELECTION_H

#include "cli/options/arguments.h"
#include "run/selection.h"

bool selection_check_usage(const Arguments *arguments, Error *error);
SelectionOptions selection_options(const Arguments *arguments);
/* `run` takes one setting from covlap.conf, as `test` would: ignore-changes. The options borrow
 * from `configured`, which starts zeroed. */
bool selection_read_config(const Arguments *arguments, Arguments *configured,
                           SelectionOptions *options, Error *error);
/* Once the tests have run, says which did and why. In a dry run that is the command's output. */
bool selection_print(const Arguments *arguments, const Job *job, Error *error);

#endif
