/* What a command line may leave unsaid where tests have been stored. */
#ifndef COVLAP_CLI_OPERANDS_H
#define COVLAP_CLI_OPERANDS_H

#include "cli/command.h"

/* Without an INPUT, a command that reads coverage gets the nearest coverage-data between the
 * current folder and the root. Fails if operands are still missing. */
bool operands_complete(Arguments *arguments, Error *error);
/* Whether it is a folder with such a file directly in it. */
bool holds_stored_tests(const char *path);
/* For `report` and `gaps`, a folder of stored tests implies --tests. */
void operands_imply_tests(Arguments *arguments);

#endif
