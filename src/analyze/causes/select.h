/* Narrows which gaps are listed. At first all are. */
#ifndef COVLAP_ANALYZE_CAUSES_SELECT_H
#define COVLAP_ANALYZE_CAUSES_SELECT_H

#include "analyze/change/change.h"
#include "base/regex.h"
#include "model/cause.h"

/* By the mangled or demangled name of the function, or of another instance of it. */
void gaps_keep_matching(GapList *list, const Regex *regex);

/* It has a line that is uncovered and was not so before, or is an arm on an added line. */
bool gap_is_in_change(const Gap *gap, const Change *change);
void gaps_keep_changed(GapList *list, const Change *change);

/* Both count in the list what they leave out. */
/* An arm that hides no line is minor, unless the change (which may be NULL) leaves it untaken.
 * In test code it stays minor, since every assertion has one. */
bool gap_is_changed_arm(const Gap *gap, const Change *change);
void gaps_drop_minor(GapList *list, const Change *change);
/* Undoes all the narrowing, and the ranking. */
void gaps_list_all(GapList *list);
void gaps_drop_accepted(GapList *list);

/* Forgets all that was copied from source text. */
void gaps_withhold_source(GapList *list);

#endif
