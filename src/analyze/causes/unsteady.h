/* Lines that some runs hit and others missed, under the condition that decides. */
#ifndef COVLAP_ANALYZE_CAUSES_UNSTEADY_H
#define COVLAP_ANALYZE_CAUSES_UNSTEADY_H

#include "analyze/causes/find.h"
#include "base/buffer.h"
#include "model/table.h"

typedef struct {
    const Gap *head;
    const FileCoverage *file;
    uint32_t line, runs_hit;
} UnsteadyLine;

typedef struct {
    const Gap *head;
    const UnsteadyLine *lines; /* in order of file and line; at least one */
    size_t count;
    uint32_t runs_hit; /* the most of its lines' */
} UnsteadyGroup;

/* A zeroed one is empty. */
typedef struct {
    GapList gaps; /* of the steady coverage: all that any one run left uncovered */
    VECTOR(UnsteadyLine) lines;
    VECTOR(UnsteadyGroup) groups; /* the largest first */
    size_t runs;
} Unsteady;

/* The search's coverage is a Dataset.steady. */
void unsteady_find(const GapSearch *search, Unsteady *unsteady);
void unsteady_free(Unsteady *unsteady);

/* " was true in only 2 of 6 runs", to follow the head's condition if it has one. */
void unsteady_verdict(Buffer *out, const UnsteadyGroup *group, size_t runs);

/* `unsteady`, a row for each line, and `unsteady_causes`. They borrow from it. */
Table unsteady_table(const Unsteady *unsteady);
Table unsteady_causes_table(const Unsteady *unsteady);

#endif
