/* Streams the functions of a notes file (.gcno). */
#ifndef COVLAP_READ_GCOV_NOTES_H
#define COVLAP_READ_GCOV_NOTES_H

#include "read/gcov/function.h"
#include "read/gcov/layout.h"
#include "read/gcov/sources.h"

typedef struct {
    Input *input;
    Layout layout;
    bool by_clang;
    ObjectSources sources;
    NotedFunction function;
    Str window;          /* peeked and not yet parsed */
    size_t parsed_bytes; /* of what was peeked */
} Notes;

/* Reads the header. `known` says whether the rest can be read. Always close the notes afterwards.
 */
bool notes_open(Notes *notes, const Reading *reading, bool *known, Error *error);
/* Fills notes->function, with every block number in range; `found` is false at the end. */
bool notes_next_function(Notes *notes, bool *found, Error *error);
void notes_close(Notes *notes);

#endif
