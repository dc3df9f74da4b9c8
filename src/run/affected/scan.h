/* Takes a snapshot: first a quick list of the files that matter, then the contents of those that an
 * earlier snapshot does not already hold. */
#ifndef COVLAP_RUN_AFFECTED_SCAN_H
#define COVLAP_RUN_AFFECTED_SCAN_H

#include "base/name.h"
#include "run/affected/places.h"

/* Whether a build system calls this folder its own. */
bool is_build_folder(Str path);

/* Adds entries that have their path, id, kind, status and time, in order of path. False outside a
 * git work tree. */
bool scan_list(Snapshot *snapshot, const Places *places, Str output);
/* Fills in the rest. `earlier` may be empty, and must live as long as the snapshot. */
void scan_contents(Snapshot *snapshot, const Places *places, const Snapshot *earlier);

/* What one thread reads files with. The vectors of the entry at hand are its own. */
typedef struct {
    FileIdCache ids;
    NamePool *names;
    Arena arena;
    const char *path; /* absolute */
    Entry *entry;
    Buffer titles;
} Scanning;

/* Whether it is an ELF program with counters of either kind. */
bool is_measured_program(const char *path);

void scan_binary(Scanning *scanning);
void scan_notes(Scanning *scanning);
/* Returns false if the program has no mapping that covlap knows. */
bool scan_mapping(Scanning *scanning);
void scan_rules(Scanning *scanning, Str bytes);

#endif
