/* The tables of `covlap summary`. They borrow from the coverage. */
#ifndef COVLAP_ANALYZE_SUMMARY_H
#define COVLAP_ANALYZE_SUMMARY_H

#include "analyze/totals.h"
#include "base/notice.h"
#include "base/parallel.h"
#include "model/profile_join.h"

Table summary_total(const Coverage *coverage, bool fold_instances);
/* The same turned on its side: a row for each metric that was measured. */
Table summary_metrics(Totals totals);
Table summary_files(const Coverage *coverage, bool fold_instances);
/* A row holds the files right in that folder, so the rows add up to the total. */
Table summary_directories(const Coverage *coverage, bool fold_instances);

/* Ordered by hits, then symbol. Without a profile, the join is a zeroed one. */
Table summary_functions(const Coverage *coverage, bool fold_instances, bool for_people,
                        const ProfileJoin *join, Notices *notices, Workers workers);

#endif
