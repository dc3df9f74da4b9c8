/* The tables of `covlap profile` and of the profile pages. They borrow text from the view. */
#ifndef COVLAP_ANALYZE_PROFILE_TABLES_H
#define COVLAP_ANALYZE_PROFILE_TABLES_H

#include "analyze/profile/call_view.h"
#include "analyze/totals.h"

enum { WELL_TESTED_PERCENT = 90 }; /* of a function's lines, unless the user says otherwise */

typedef struct {
    bool by_self;     /* order functions by self cost */
    bool for_people;  /* indent names to show structure */
    bool links_calls; /* the flat table ends in a cell that a page makes a link of */
    size_t max_rows;  /* of the tree; 0: all */
    Str root;         /* files under it are named relative to it */
} ProfileTableStyle;

/* In the order of the flat table's rows. The caller frees the array. */
const ViewFunction **profile_ordered_functions(const CallView *view, bool by_self);
Table profile_flat_table(CallView *view, ProfileTableStyle style);
/* The rows from `first` on, up to the style's limit. */
Table profile_tree_table(CallView *view, ProfileTableStyle style, size_t first);
Table profile_lines_table(CallView *view, ProfileTableStyle style);
Table profile_callers_table(CallView *view, ProfileTableStyle style);

/* Every event, and for the one in view what was shown and what matched the coverage. */
Table profile_events_table(const CallView *view);
/* Functions with self weight that match no coverage function, heaviest first. */
Table profile_unmatched_table(CallView *view);
/* Matched functions with under `enough` percent of their lines run, the riskiest first: by their
 * share of the samples times the part that is not run. */
Table profile_poorly_tested_table(const CallView *view, double enough);

/* The percentage of a function's lines that ran. An instance that was never called has 0. */
double share_lines_percent(const FunctionShare *share);

/* Sentences on what the profile holds, what is shown and what matched. */
void profile_summarise(Buffer *out, const CallView *view);
/* "298 samples, 298.0 ms of cpu-clock" */
void profile_describe_weight(Buffer *out, const ProfileEvent *event, Weight weight);

#endif
