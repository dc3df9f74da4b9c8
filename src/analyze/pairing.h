/* What pairs up between sampled runs, for both `diff` and `overlap`: events, and functions. */
#ifndef COVLAP_ANALYZE_PAIRING_H
#define COVLAP_ANALYZE_PAIRING_H

#include "model/profile.h"

/* Folded stacks and LLVM's profiles do not say what was sampled. */
bool profile_is_anonymous(const Profile *profile);
/* Whether their weights are of one thing: the same event, or two kinds of time. */
bool events_count_alike(const ProfileEvent *a, const ProfileEvent *b);
/* The event of `other` to compare with one of `base`, or NULL. */
const ProfileEvent *partner_event(const Profile *base, const ProfileEvent *event,
                                  const Profile *other);

/* Functions pair by name, as in perf diff, so `f` and `f.cold` are two. There are two exceptions:
 *
 * - Where one run has mangled names and another has not, all are demangled, without parameters.
 * - Where a run has none of the baseline's names for a function, as when a new build turned `f`
 *   into `f.constprop.0`, all its clones count as the function.
 *
 * A zeroed one leaves every name as it is. */
typedef struct {
    NamePool *names;
    bool brief;  /* the first exception holds */
    Map renamed; /* the functions for which the second does */
} NamePairing;

/* The baseline comes first. */
NamePairing name_pairing_new(const Profile *const *profiles, size_t count, NamePool *names);
/* The name under which a symbol of any of the runs is compared. */
const Name *paired_name(const NamePairing *pairing, const Name *symbol);
void name_pairing_free(NamePairing *pairing);

#endif
