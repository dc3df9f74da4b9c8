/* Runs a command as if covlap were not there: with its streams, environment and signals. */
#ifndef COVLAP_RUN_PROCESS_H
#define COVLAP_RUN_PROCESS_H

#include <signal.h>

#include "base/arena.h"
#include "base/error.h"

/* While one is open, signals wait: they go to a running command, and never cut storing short. */
typedef struct {
    sigset_t mask_before;
    struct sigaction child_action_before, pipe_action_before, size_action_before;
    bool interrupted; /* a signal asked covlap to end */
} Launcher;

typedef struct {
    const char *name;
    const char *value; /* NULL unsets it */
} Variable;

typedef struct {
    const char *program;     /* NULL: argv[0], looked up on PATH */
    const char *const *argv; /* ends in NULL */
    const Variable *variables;
    size_t variable_count;
    const char *folder;   /* to start in; may be NULL */
    int output, errors;   /* descriptors for those two streams; 0 keeps covlap's own */
    bool without_waiting; /* for what the command leaves running */
    /* Optional: called about once a second while the command runs. */
    void (*meanwhile)(const void *context);
    const void *context;
} Launch;

typedef struct {
    int code;   /* the exit status; as in a shell, 126 or 127 if it could not start */
    int signal; /* that killed it, or 0 */
    bool left_processes;
} Ending;

void launcher_open(Launcher *launcher);
/* Fails if the command could not start. It waits up to a second for what the command left. */
bool launcher_run(Launcher *launcher, const Launch *launch, Ending *ending, Error *error);
/* Calls `work` in so many processes at once, each of which gets the signals that covlap does. One
 * is enough for a count below 2, and is this one. */
void launcher_run_workers(Launcher *launcher, size_t count, void (*work)(void *), void *context);
/* Dies of the command's signal, if there was one. */
void launcher_close(const Launcher *launcher, Ending ending);

/* Whether the word is one of the options, which spaces separate, alone or before `=`. */
bool is_option_among(const char *word, const char *options);

/* The absolute path of covlap itself. */
const char *covlap_program(Arena *arena);

/* The absolute path of the program that `search`, a list like PATH, gives for `word`; or NULL. */
const char *program_find(Arena *arena, const char *word, const char *search);

#endif
