/* What covlap says on standard error. Escape sequences in names never reach the terminal. */
#ifndef COVLAP_CLI_MESSAGES_H
#define COVLAP_CLI_MESSAGES_H

#include "cli/command.h"

/* A failed write is not reported. */
void print_line(int descriptor, const char *lead, Str text);
/* "PROGRAM: " and then the other two. */
void print_message(const char *program, const char *label, Str text);
void print_error(const Error *error);
/* Also says where help is. `command` may be NULL. */
void print_usage_error(const Command *command, const Error *error);
/* All but the one with the id `muted`, which may be NULL. */
void print_notices(const Notices *notices);

#endif
