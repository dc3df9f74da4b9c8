/* Lengths of time on the command line. */
#ifndef COVLAP_CLI_OPTIONS_QUANTITY_H
#define COVLAP_CLI_OPTIONS_QUANTITY_H

#include "base/str.h"

/* Reads "100ms", "2.5s" and so on, from ns to h. A bare number has the unit `bare_ns`. False unless
 * it is at least a nanosecond. */
bool parse_duration(Str text, double bare_ns, uint64_t *duration_ns);

#endif
