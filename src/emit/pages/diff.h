/* The page of a comparison of runs, and its card on the front page. */
#ifndef COVLAP_EMIT_PAGES_DIFF_H
#define COVLAP_EMIT_PAGES_DIFF_H

#include "emit/pages/diff_flame.h"

typedef struct {
    const Diffs *diffs;
    const Table *blocks; /* of DIFF_CYCLES; may be NULL */
    const Value *matrix; /* the values of overlap-matrix.html; may be NULL */
    bool front;          /* it is the site's first page; otherwise it is diff.html, with a card */
} DiffPage;

/* Nothing is borrowed. */
void diff_add_page(DiffLinks *links, DiffPage content);
/* The front page of a comparison of counters. */
void counter_diff_add_page(Site *site, const Table *table, const DiffInput *inputs, size_t count);

#endif
