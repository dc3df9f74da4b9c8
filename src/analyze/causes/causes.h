/* Finds the gaps of a project, ties them together by the calls in their code, narrows them to those
 * that are to be listed, and ranks their causes. */
#ifndef COVLAP_ANALYZE_CAUSES_CAUSES_H
#define COVLAP_ANALYZE_CAUSES_CAUSES_H

#include "analyze/causes/project.h"
#include "analyze/change/change.h"
#include "analyze/gaps/find.h"
#include "base/regex.h"
#include "model/profile_join.h"

/* Fills GapList.found, in which every gap is listed and has its head. The project starts empty. */
void causes_find(const GapSearch *search, GapList *list, Project *project);

/* By the mangled or demangled name of the function, or of another instance of it. */
void gaps_keep_matching(GapList *list, const Regex *regex);
/* It has a line that is uncovered and was not so before, or is an arm on an added line. */
bool gap_is_in_change(const Gap *gap, const Change *change);
void gaps_keep_changed(GapList *list, const Change *change);
/* An arm that hides no line is minor, unless the change (which may be NULL) leaves it untaken.
 * In test code it stays minor, since every assertion has one. */
bool gap_is_changed_arm(const Gap *gap, const Change *change);
/* Both count in the list what they leave out. */
void gaps_drop_minor(GapList *list, const Change *change);
void gaps_drop_accepted(GapList *list);
/* Undoes all the narrowing, and the ranking. */
void gaps_list_all(GapList *list);
/* Forgets all that was copied from source text. */
void gaps_withhold_source(GapList *list);

/* Call it once, when the list is narrowed. Gaps go by their function's share of the samples, then
 * by lines. Causes go by the samples in their own code, then by their own lines, and a group
 * stays together. Defensive causes come last but for those in test code. */
void gaps_rank(GapList *list, const Coverage *coverage, const ProfileJoin *join, Workers workers);

#endif
