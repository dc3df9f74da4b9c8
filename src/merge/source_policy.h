/* Which files covlap may read and show. An input can name any file on the machine, as one #line
 * does, and a site is made to be published. Links are resolved first. Any thread may ask. */
#ifndef COVLAP_MERGE_SOURCE_POLICY_H
#define COVLAP_MERGE_SOURCE_POLICY_H

#include "base/name.h"

typedef struct SourcePolicy SourcePolicy;

typedef enum {
    SOURCE_CONFINED, /* --confine forbids reading it */
    SOURCE_WITHHELD, /* its markers count, and its text goes into no output */
    SOURCE_SHOWN,
} SourceAccess;

/* `folders` is borrowed: the source folders with links resolved, and last the root. */
SourcePolicy *source_policy_new(const Name *const *folders, size_t count, bool confine);
void source_policy_free(SourcePolicy *policy);

SourceAccess source_policy_access(SourcePolicy *policy, const Name *path);
/* Whether it lies under the root and, if git tracks anything there, is tracked. */
bool source_policy_is_checked_out(SourcePolicy *policy, const Name *path);

#endif
