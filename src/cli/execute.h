/* From a command line to an exit status, with every message printed. */
#ifndef COVLAP_CLI_EXECUTE_H
#define COVLAP_CLI_EXECUTE_H

#include "cli/command.h"

/* argv[0] is the command's name. */
Status command_execute(const Command *command, int argc, char **argv);

/* To standard output. */
Status print_and_free(Buffer *text);

#endif
