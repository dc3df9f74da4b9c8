/* Gaps and causes as tables, a row for each in order. They borrow from the list. */
#ifndef COVLAP_ANALYZE_CAUSES_TABLE_H
#define COVLAP_ANALYZE_CAUSES_TABLE_H

#include "base/notice.h"
#include "model/cause.h"
#include "model/table.h"

/* `notices` may be NULL. */
Table gaps_table(const GapList *list, bool for_people, Notices *notices);
Table causes_table(const Cause *causes, size_t count, bool for_people);

#endif
