/* LLVM's arms and regions, by the tokens that they lie on. */
#ifndef COVLAP_SOURCE_POSITIONS_H
#define COVLAP_SOURCE_POSITIONS_H

#include "model/records.h"
#include "source/tokens.h"

/* A zeroed one is ready for positions_start, which can be called again and again. */
typedef struct {
    const FileTokens *tokens;
    const Records *records;
    Indices outer_region; /* for each region, 1 + the one that holds it */
} Positions;

void positions_start(Positions *positions, const FileTokens *tokens, const Records *records);
/* Its line and column, as a map_pair. */
uint64_t place_of(const Positions *positions, uint32_t token);

typedef struct {
    const BranchCount *first, *end;
} ArmRange;

/* The arms of the first place within the tokens that has any. */
ArmRange arms_at(const Positions *positions, TokenRange range);
const RegionCount *region_around(const Positions *positions, uint32_t token);
/* The region around the first token, or if that never ran the first inside that did; or NULL. */
const RegionCount *region_of(const Positions *positions, TokenRange range);
bool region_starts_in(const Positions *positions, const RegionCount *region, TokenRange range);

#endif
