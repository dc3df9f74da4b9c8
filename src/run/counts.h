/* A private folder for the counts of one command, and what is found in it afterwards. */
#ifndef COVLAP_RUN_COUNTS_H
#define COVLAP_RUN_COUNTS_H

#include "read/test_data/format.h"
#include "run/process.h"

#define COUNTS_PREFIX "test-"

typedef VECTOR(Variable) Variables;

/* Makes one in a folder of covlap's own. Under root, processes that become another user can still
 * write to it, and no one else can learn its name. */
const char *counts_make_folder(const char *parent, Arena *arena, Error *error);
/* Runs a command whose counts go nowhere. It adds to the launch's variables. */
bool counts_run_without(Launcher *launcher, Launch launch, Ending *ending, Error *error);
/* Adds the variables that send a command's counts to the folder, or with NULL nowhere. */
void counts_redirect(Variables *variables, const char *folder, Arena *arena);

/* Whether the user asks LLVM's programs, with %c, to write their counts all the time. */
bool counts_are_continuous(void);
/* Whether that process has written an LLVM profile to the folder. */
bool counts_has_profile_of(const char *folder, uint64_t pid);

/* Each process writes an LLVM profile of its own, which may fill a disk. This adds up those in the
 * folder that are finished, while the test runs. */
void counts_compact(const void *folder);
/* Adds the counts that lie in the folder to the test, and says there what was lost. */
void counts_collect(TestFile *test, const char *folder, Arena *arena);
/* Adds the file, whose path may be NULL, if it is a program with LLVM's coverage mapping, and for a
 * test one that may have written its profiles. */
void counts_add_program(TestFile *test, const char *path, Arena *arena);
/* Only the first loss is kept, unless that was only in a child. */
PRINTF_LIKE(3) void counts_note_loss(TestFile *test, Arena *arena, const char *format, ...);

/* Notes a loss if a counter file below `top` was written after `start`. It gives up after
 * `max_files` files. */
void counts_find_strays(TestFile *test, const char *top, uint64_t start, size_t max_files,
                        Arena *arena);

#endif
