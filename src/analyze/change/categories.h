/* Gives the lines, functions or arms of one file their categories. */
#ifndef COVLAP_ANALYZE_CHANGE_CATEGORIES_H
#define COVLAP_ANALYZE_CHANGE_CATEGORIES_H

#include "analyze/change/changed_source.h"

/* A line, a function or an arm. */
typedef struct {
    const Name *symbol; /* of a function */
    uint32_t line;
    bool hit;
    bool by_luck;      /* only some of the baseline's runs hit it */
    bool by_exception; /* an arm that is no part of a decision */
} Point;

typedef VECTOR(Point) Points;

/* The caller sets the first four and frees the vectors, which are scratch. */
typedef struct {
    const FilePair *pair;
    const FileCoverage *steady; /* the baseline's file, with 0 for what a run missed; may be NULL */
    const ChangedSource *source; /* may be NULL */
    bool fold_instances;
    Points before, now;
} Categoriser;

/* Fills the file's points and counts of that metric. Without `compare`, only what was added gets a
 * category. */
void categorise(Categoriser *categoriser, Metric metric, bool compare, FileChange *file);

#endif
