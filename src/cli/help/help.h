/* Help text, from the tables of commands and options. */
#ifndef COVLAP_CLI_HELP_HELP_H
#define COVLAP_CLI_HELP_HELP_H

#include "cli/command.h"

/* For `covlap` alone. */
void help_introduction(Buffer *out);
void help_commands(Buffer *out);
void help_for_command(Buffer *out, const Command *command);
void help_manual(Buffer *out);

#endif
