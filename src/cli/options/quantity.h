/* Numbers with units on the command line. Both functions give 0 for any other text. */
#ifndef COVLAP_CLI_OPTIONS_QUANTITY_H
#define COVLAP_CLI_OPTIONS_QUANTITY_H

#include "base/str.h"

/* "100ms", "2.5s" and so on, from ns to h, in nanoseconds. A bare number has the unit `bare_ns`. */
uint64_t parse_duration(Str text, double bare_ns);
/* "500000", "64k", "10M", "10MB" or "10MiB", in bytes. */
uint64_t parse_size(Str text);

#endif
