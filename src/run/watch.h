/* Which programs a test's processes ran, and which of them ended without writing their counts. Each
 * process preloads run/watcher/watcher.c. A static program does not, and is known only by name. */
#ifndef COVLAP_RUN_WATCH_H
#define COVLAP_RUN_WATCH_H

#include "run/counts.h"

/* The library's file, which the build embeds. */
extern const Str watcher_library;

/* Puts the library into a suite's folder, for all its tests. */
void watch_install(const char *folder, Arena *arena);
/* Puts the log into the test's private folder, and the library too if `suite` is NULL, and adds the
 * variables for them. It does nothing where the command could not load the library. */
void watch_prepare(const char *suite, const char *folder, const Launch *launch,
                   Variables *variables, Arena *arena);

/* After counts_collect: adds the test's LLVM programs and libraries, and what was lost. False if
 * its processes were not watched. */
bool watch_review(TestFile *test, const char *folder, Arena *arena);

#endif
