/* Coverage by who last changed a line, and by when. */
#ifndef COVLAP_ANALYZE_OWNERS_H
#define COVLAP_ANALYZE_OWNERS_H

#include "base/buffer.h"
#include "model/blame.h"
#include "model/cause.h"
#include "model/table.h"

/* `authors`, the most uncovered lines first, and `ages`, the newest first. */
Table authors_table(const Blame *blame);
Table ages_table(const Blame *blame);

/* "3 days ago", or nothing for a line without a commit. */
void add_age(Buffer *out, int64_t time, int64_t now);

/* Gives each cause the latest change to its lines. */
void causes_add_owners(GapList *list, const Blame *blame);

#endif
