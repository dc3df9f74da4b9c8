/* A covlap.conf that was merely found may have come with somebody else's checkout. It must not get
 * a program of its choice run, whether by naming one or by writing where one would be picked up. */
#ifndef COVLAP_CLI_OPTIONS_CONFIG_TRUST_H
#define COVLAP_CLI_OPTIONS_CONFIG_TRUST_H

#include "cli/options/arguments.h"

/* Why a found file may not set this option to this value, or NULL if it may. `value` is absolute
 * if it is a path, and has lost any "FORMAT=". */
const char *config_distrust(OptionId id, const char *value, Str root);

#endif
