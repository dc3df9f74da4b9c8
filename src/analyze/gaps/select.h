/* Narrows and weighs a list of gaps. Each step keeps the order of what remains. */
#ifndef COVLAP_ANALYZE_GAPS_SELECT_H
#define COVLAP_ANALYZE_GAPS_SELECT_H

#include "analyze/change/change.h"
#include "base/regex.h"
#include "model/accepted.h"
#include "model/profile_join.h"

void gaps_drop_minor(GapList *list);
/* By the mangled or demangled name of the function, or of another instance of it. */
void gaps_keep_matching(GapList *list, const Regex *regex);
/* It has a line that is uncovered and was not so before, or is an arm on an added line. */
bool gap_is_in_change(const Gap *gap, const Change *change);
void gaps_keep_changed(GapList *list, const Change *change);
/* Adds their number to GapList.accepted_count. */
void gaps_drop_accepted(GapList *list, const Accepted *accepted);

/* A function's share is that of all its instances. Without a profile nothing changes. */
void gaps_add_shares(GapList *list, const ProfileJoin *join);

#endif
