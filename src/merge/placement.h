/* Decides which file on this machine each spelled path of a CoverageSum stands for. */
#ifndef COVLAP_MERGE_PLACEMENT_H
#define COVLAP_MERGE_PLACEMENT_H

#include "merge/assemble.h"

typedef struct {
    FileSum *sum;
    ResolvedPath resolved;
} Placement;

typedef VECTOR(Placement) Placements;

/* One for each of the sum's files, ordered by resolved path. */
Placements placements_find(const Assembly *assembly, const CoverageSum *sum);
/* One past the last placement that has the same path as the one at `first`. */
size_t placements_group_end(const Placements *placements, size_t first);

/* The other names by which globs know the file of these placements: as recorded, and with links
 * resolved. The caller frees the vector. */
TextList placements_aliases(const Assembly *assembly, const Placement *group, size_t count);

#endif
