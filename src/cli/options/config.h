/* Options from a configuration file, for those that the command line leaves open. */
#ifndef COVLAP_CLI_OPTIONS_CONFIG_H
#define COVLAP_CLI_OPTIONS_CONFIG_H

#include "cli/options/arguments.h"

/* Reads --config, or else covlap.conf at the root if there is one. */
bool config_apply(Arguments *arguments, Error *error);

#endif
