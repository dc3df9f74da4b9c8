/* Notices about options that turned out not to fit the coverage. */
#ifndef COVLAP_MERGE_OPTION_CHECKS_H
#define COVLAP_MERGE_OPTION_CHECKS_H

#include "merge/placement.h"

extern const NoticeKind unused_pattern_notice;

void check_root(const Assembly *assembly, const Coverage *coverage);
void check_globs_are_used(const Assembly *assembly, const Placements *placements);
/* `regex` may be NULL. */
void check_regex_is_used(const Assembly *assembly, const Regex *regex, const char *option);

#endif
