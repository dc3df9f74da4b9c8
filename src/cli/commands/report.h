/* `covlap report` in steps, for commands that choose the inputs and print the totals themselves. */
#ifndef COVLAP_CLI_COMMANDS_REPORT_H
#define COVLAP_CLI_COMMANDS_REPORT_H

#include "cli/load.h"

/* load_plan, with all that the pages need. */
LoadPlan report_plan(const Run *run);

/* Writes the site and whatever else the options of `report` ask for, and checks the gates. `plan`
 * is the one that loaded the dataset. It prints nothing. */
bool report_write(Run *run, const LoadPlan *plan, const Dataset *dataset);

#endif
