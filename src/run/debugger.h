/* Runs a test under gdb, and notes how it reaches one operand of a condition and what some
 * variables hold there. It only reads the program's memory, and the test's counters are thrown
 * away. Threads and child processes are followed. */
#ifndef COVLAP_RUN_DEBUGGER_H
#define COVLAP_RUN_DEBUGGER_H

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"

enum { OBSERVE_MAX_HITS = 200, OBSERVE_MAX_SECONDS = 60 };

typedef struct {
    const char *const *argv; /* ends in NULL; the program may be a script, or a name on PATH */
    const char *folder;      /* NULL: the current one */
    TextList environment;    /* NAME=VALUE, added to covlap's own */
    const char *file;        /* absolute */
    uint32_t first_line, last_line; /* of the whole condition */
    /* The operand's place, from 0, among all those of && and || on these lines. */
    size_t operand, operand_count;
    TextList expressions; /* such as `n`, `m->size` or `self.items[i]`; none may assign */
    size_t max_hits;
    unsigned max_seconds;
} Watch;

typedef struct {
    const char *function;
    const char *file; /* NULL without debug information */
    uint32_t line;
} ObservedFrame;

typedef struct {
    const char *expression; /* one of the watch's */
    const char *value;      /* as gdb prints it */
    uint64_t times;
} ObservedValue;

typedef struct {
    VECTOR(ObservedFrame) stack;  /* at the first hit, innermost first */
    VECTOR(ObservedValue) values; /* by expression, then as first seen; none if it is unreadable */
    size_t hits;
    /* Each hit was just after that operand was evaluated. Otherwise some were after the first
     * operand or before it, and a variable that the condition itself assigns may be out of date. */
    bool at_operand;
    bool reached_hit_limit, reached_time_limit;
    Arena arena;
} Observation;

/* Fails, saying what to do, unless there was a hit. Free the result in either case. */
bool debugger_observe(const Watch *watch, Observation *seen, Error *error);
void observation_free(Observation *seen);

#endif
