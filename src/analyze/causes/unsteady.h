/* Lines that some runs hit and others missed, under the condition that decides. */
#ifndef COVLAP_ANALYZE_CAUSES_UNSTEADY_H
#define COVLAP_ANALYZE_CAUSES_UNSTEADY_H

#include "analyze/causes/causes.h"
#include "model/table.h"

typedef struct {
    const Gap *head; /* in the runs that missed the line; it has no id and no node */
    const FileCoverage *file;
    uint32_t line, runs_hit;
    uint64_t runs; /* a hash of which they are */
} UnsteadyLine;

typedef struct {
    const Gap *head;
    const UnsteadyLine
        *lines; /* in order of file and line; at least one, and hit by the same runs */
    size_t count;
} UnsteadyGroup;

/* A zeroed one is empty. */
typedef struct {
    GapList gaps; /* of the steady coverage: all that any one run left uncovered */
    VECTOR(UnsteadyLine) lines;
    VECTOR(UnsteadyGroup) groups; /* the largest first */
    size_t runs;
    Arenas arenas; /* for the heads */
} Unsteady;

/* `sum` searches the sum of the runs, and `steady` is its Dataset.steady. */
void unsteady_find(const GapSearch *sum, const Coverage *steady, bool with_source,
                   Unsteady *unsteady);
void unsteady_free(Unsteady *unsteady);

/* " was true in only 2 of 6 runs", to follow the head's condition if it has one. */
void unsteady_verdict(Buffer *out, const UnsteadyGroup *group, size_t runs);

/* `unsteady`, a row for each line, and `unsteady_causes`. They borrow from it. */
Table unsteady_table(const Unsteady *unsteady);
Table unsteady_causes_table(const Unsteady *unsteady);

#endif
