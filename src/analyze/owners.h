/* Coverage by who last changed a line, and by when. */
#ifndef COVLAP_ANALYZE_OWNERS_H
#define COVLAP_ANALYZE_OWNERS_H

#include "analyze/totals.h"
#include "base/buffer.h"
#include "model/blame.h"
#include "model/cause.h"
#include "model/table.h"

/* Lines that never ran, with none between them that did or that has another owner. */
typedef struct {
    const FileCoverage *file;
    LineRange lines;
    uint32_t count;
} UncoveredRun;

/* An author, or an age. */
typedef struct {
    Str name;
    Tally lines;
    VECTOR(UncoveredRun) uncovered; /* by file and line */
} Owner;

typedef struct {
    Owner *items;
    size_t count, capacity;
    bool by_age;
} Owners;

enum { AGE_WEEK, AGE_MONTH, AGE_HALF_YEAR, AGE_YEAR, AGE_OLDER, AGE_UNKNOWN };

/* The most uncovered lines first. */
Owners owners_by_author(const Blame *blame);
/* One for each AGE_, but the last only if some line has it. */
Owners owners_by_age(const Blame *blame);
void owners_free(Owners *owners);

/* `authors` or `ages`. */
Table owners_table(const Owners *owners);
Table authors_table(const Blame *blame);
Table ages_table(const Blame *blame);

/* "3 days ago", or nothing for a line without a commit. */
void add_age(Buffer *out, int64_t time, int64_t now);

/* Gives each cause the latest change to its lines. */
void causes_add_owners(GapList *list, const Blame *blame);

#endif
