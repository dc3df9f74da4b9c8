/* Runs another program, never through a shell, and streams what it prints. */
#ifndef COVLAP_BASE_CHILD_H
#define COVLAP_BASE_CHILD_H

#include <sys/types.h>

#include "base/buffer.h"
#include "base/input.h"

typedef struct Child Child;

/* `argv` ends in NULL; the program is looked up on PATH. Its standard input is empty. `remedy` ends
 * the message when the program cannot be started. `name` is what messages call its output. */
Child *child_start(const char *const *argv, const char *name, const char *remedy, Error *error);
/* The same in another working folder, from which relative paths in `argv` are then taken. */
Child *child_start_in(const char *folder, const char *const *argv, const char *name,
                      const char *remedy, Error *error);

/* The program's standard output; the child owns it. */
Input *child_output(Child *child);
/* Appends the start of its standard error. Call it once the output has ended. */
void child_complaints(Child *child, Buffer *text);

/* Waits for the program and frees the child. `read_ok` says whether the caller's reading went well;
 * if not, the program is stopped. The result is false if either failed, and a program that failed
 * by itself is reported with the end of its standard error. */
bool child_finish(Child *child, bool read_ok, Error *error);

/* Only starts it, with these descriptors as its standard streams; -1 is an empty input. The result
 * is 0 or an errno. */
int child_spawn(pid_t *process, const char *folder, const char *const *argv, const int streams[3]);

#endif
