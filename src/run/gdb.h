/* A conversation with gdb over its machine interface. Each answer is one line, a "record" of
 * name="value" fields, which may be nested. */
#ifndef COVLAP_RUN_GDB_H
#define COVLAP_RUN_GDB_H

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

typedef struct {
    pid_t process;
    int channel;
    int64_t deadline_ms;
    bool timed_out;
    Buffer received; /* whole lines up to `consumed` have been sorted */
    size_t consumed;
    Buffer events; /* records that nobody asked for, a line each */
    size_t events_taken;
    Buffer answer, event;
    Buffer complaints; /* the start of what was no record */
} Gdb;

/* `command` ends in NULL. No call waits beyond `seconds` from now. On failure there is nothing to
 * close. gdb reads no start-up file, fetches nothing, and calls no function of the program. */
bool gdb_open(Gdb *gdb, const char *const *command, unsigned seconds, Error *error);
/* Also ends every process that gdb follows. */
void gdb_close(Gdb *gdb);

/* False if gdb refused, ended or ran out of time. The answer is valid until the next request. */
PRINTF_LIKE(3) bool gdb_request(Gdb *gdb, Str *answer, const char *format, ...);
/* Waits for a record that starts with * or =, which is valid until the next call of this. */
bool gdb_next_event(Gdb *gdb, Str *event);

/* Takes text off a record up to and with the next field that has a string for its value. That
 * comes with its escapes. */
bool gdb_next_field(Str *record, Str *name, Str *value);
/* The first field of that name, at any depth; empty if there is none. */
Str gdb_field(Str record, const char *name);
void gdb_add_unescaped(Buffer *out, Str value);
void gdb_add_quoted(Buffer *out, Str text);

#endif
