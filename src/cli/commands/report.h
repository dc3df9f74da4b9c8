/* `covlap report` in steps, for commands that choose the inputs and print the totals themselves. */
#ifndef COVLAP_CLI_COMMANDS_REPORT_H
#define COVLAP_CLI_COMMANDS_REPORT_H

#include "cli/load.h"

#define REPORT_FOLDER "coverage-report"

Status report_check_usage(Run *run);
/* All the rest of the command. The first `causes` follow the totals on the terminal. */
Status report_operands(Run *run, size_t causes);

/* load_plan, with all that the pages need. */
LoadPlan report_plan(const Run *run);

/* Writes the site and whatever else the options of `report` ask for, and checks the gates. `plan`
 * is the one that loaded the dataset. It prints nothing. */
bool report_write(Run *run, const LoadPlan *plan, const Dataset *dataset);

#endif
