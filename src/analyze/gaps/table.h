/* Gaps as a table. */
#ifndef COVLAP_ANALYZE_GAPS_TABLE_H
#define COVLAP_ANALYZE_GAPS_TABLE_H

#include "base/notice.h"
#include "model/gap.h"
#include "model/table.h"

/* The table `gaps`, a row for each in order. It borrows from the list. `notices` may be NULL. */
Table gaps_table(const GapList *list, Notices *notices);

#endif
