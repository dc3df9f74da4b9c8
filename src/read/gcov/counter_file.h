/* A counter file (.gcda), held whole and indexed by function. */
#ifndef COVLAP_READ_GCOV_COUNTER_FILE_H
#define COVLAP_READ_GCOV_COUNTER_FILE_H

#include "base/input.h"
#include "base/map.h"
#include "base/vector.h"
#include "read/gcov/layout.h"

typedef struct {
    bool present;
    size_t count;
    Str bytes; /* empty if all are zero */
} CounterArray;

typedef struct {
    uint32_t ident, line_checksum, graph_checksum;
    CounterArray arcs, conditions;
} FunctionCounters;

/* A zeroed one holds no counters. */
typedef struct {
    Input *input; /* owns the bytes */
    Layout layout;
    bool empty;              /* of zero bytes, as a killed process leaves it */
    bool terminated;         /* it ends in the zero word */
    size_t function_records; /* placeholders too */
    VECTOR(FunctionCounters) functions;
    size_t next;  /* after the last that was found; the notes mostly have the same order */
    Map by_ident; /* of all functions, or empty until it is needed */
} CounterFile;

/* If its version or stamp differs from the notes', nothing past the header is read. `notes` may be
 * NULL. */
bool counter_file_read(CounterFile *file, const char *path, const Layout *notes, Error *error);
bool counter_file_matches(const CounterFile *file, const Layout *notes);
/* NULL if the function has none. */
const FunctionCounters *counter_file_find(CounterFile *file, uint32_t ident);
void counter_file_free(CounterFile *file);

#endif
