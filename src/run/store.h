/* Puts what a test left in its private folder, and what is needed to read that, into the output. */
#ifndef COVLAP_RUN_STORE_H
#define COVLAP_RUN_STORE_H

#include "read/test_data/format.h"
#include "run/process.h"

/* Fill `output` and the file's names. Everything else is zero. */
typedef struct {
    Str output;
    TestFile file;
    Arena arena; /* for the file's text */
} Storing;

/* The variables that send a command's counts to the folder. */
enum { COUNTER_VARIABLES = 3 };
void counter_variables(Variable *variables, const char *folder, Arena *arena);

/* Takes the counts that lie in the folder. */
void storing_add_counts(Storing *storing, const char *folder);
/* Does nothing unless it is a program with LLVM's coverage mapping, and for a test one that ran.
 * The path is absolute. */
void storing_add_program(Storing *storing, const char *path);
/* Takes every object and program of a build, without counts. */
bool storing_add_build(Storing *storing, Error *error);

/* Writes the copies that are missing or old, and then the file. */
bool storing_write(const Storing *storing, Error *error);
void storing_free(Storing *storing);

#endif
