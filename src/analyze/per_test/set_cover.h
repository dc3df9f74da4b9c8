/* Chooses few sets that together hold every point that any set holds. */
#ifndef COVLAP_ANALYZE_PER_TEST_SET_COVER_H
#define COVLAP_ANALYZE_PER_TEST_SET_COVER_H

#include <stdint.h>

#include "base/vector.h"

/* Distinct points, each below the point count. */
typedef VECTOR(uint32_t) PointSet;
typedef VECTOR(size_t) SetIndices;

/* Takes the set that adds the most, again and again, and the earlier of two that add as much. Then
 * it drops those that later ones made needless. The caller frees the result. */
SetIndices set_cover(const PointSet *sets, size_t set_count, size_t point_count);

#endif
