/* One line of `perf stat -I`, written with -x SEPARATOR or with -j. */
#ifndef COVLAP_READ_COUNTERS_STAT_ROW_H
#define COVLAP_READ_COUNTERS_STAT_ROW_H

#include "base/buffer.h"
#include "base/error.h"

typedef enum {
    STAT_VALUE,   /* one event in one interval */
    STAT_SUMMARY, /* a value for the whole run */
    STAT_NOTHING, /* blank, a comment, or only a derived metric */
    STAT_FOREIGN, /* not perf's: it shares standard error with the program that it runs */
    STAT_BAD,     /* the error gives the cause, without the place */
} StatLine;

/* A zeroed one is ready, and it can be parsed into again and again. */
typedef struct {
    uint64_t time_ns;
    double value;
    bool missing, unsupported;
    Buffer event, unit, scope;
} StatRow;

StatLine stat_parse_csv(Str line, StatRow *row, Error *error);
StatLine stat_parse_json(Str line, StatRow *row, Error *error);

/* The pieces that both forms share. */
void stat_row_clear(StatRow *row);
void stat_row_free(StatRow *row);
/* Seconds, exact to the nanosecond. */
bool stat_row_set_time(StatRow *row, Str text);
/* A number, or one of perf's two marks for a missing one. */
bool stat_row_set_value(StatRow *row, Str text);
void stat_row_add_scope(StatRow *row, const char *prefix, Str text);

#endif
