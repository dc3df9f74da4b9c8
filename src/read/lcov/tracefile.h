/* lcov tracefiles: one "TAG:payload" record a line, in sections from SF: to end_of_record. */
#ifndef COVLAP_READ_LCOV_TRACEFILE_H
#define COVLAP_READ_LCOV_TRACEFILE_H

#include "base/map.h"
#include "read/reader.h"

enum { ODD_UNKNOWN, ODD_OPEN, ODD_NEGATIVE, ODD_NAME, ODDITY_COUNT };

/* How often something odd happened, and where first. */
typedef struct {
    size_t count;
    uint64_t first_line;
} Oddity;

typedef struct {
    Reading *reading;
    Error *error;
    Fragment fragment;           /* its path is NULL outside a section */
    size_t next_function;        /* FNDA records mostly come in the order of their FN records */
    const Name *last_symbol;     /* or the section's path, before its first function */
    VECTOR(LineRange) positions; /* of FNL records */
    Map position_by_index;
    Oddity *oddities; /* ODDITY_COUNT of them */
} Tracefile;

/* record.c: reads one line in any dialect, or says what is wrong with it. */
bool tracefile_read_record(Tracefile *file, Str line);
/* Hands over a section that has not been ended. */
void tracefile_close_open_section(Tracefile *file);
/* Whether the first record in the text is one that can start a tracefile. */
bool tracefile_recognise(Str head);

/* plain.c: nearly all records are in one of a few plain forms, which this reads much faster. It
 * takes them off `lines`, which end in LF, up to the first other record, and returns how many. */
size_t tracefile_read_plain(Tracefile *file, Str *lines);

#endif
