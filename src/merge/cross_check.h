/* Notices about records that contradict each other. The counts stay as the inputs gave them. */
#ifndef COVLAP_MERGE_CROSS_CHECK_H
#define COVLAP_MERGE_CROSS_CHECK_H

#include "base/notice.h"
#include "merge/coverage_sum.h"

/* `file` has just been finished from `sum`. */
void cross_check(const FileSum *sum, const FileCoverage *file, Notices *notices);

#endif
