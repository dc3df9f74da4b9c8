/* What covlap says on standard error. Escape sequences in names never reach the terminal. */
#ifndef COVLAP_CLI_MESSAGES_H
#define COVLAP_CLI_MESSAGES_H

#include "cli/command.h"

/* "covlap: " and then both. */
void print_message(const char *label, Str text);
void print_error(const Error *error);
/* Also says where help is. `command` may be NULL. */
void print_usage_error(const Command *command, const Error *error);
void print_notices(const Notices *notices);

#endif
