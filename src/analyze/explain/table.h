/* An explanation in words and as tables, which borrow from it. */
#ifndef COVLAP_ANALYZE_EXPLAIN_TABLE_H
#define COVLAP_ANALYZE_EXPLAIN_TABLE_H

#include "model/explanation.h"
#include "model/table.h"

/* "src/spill.c:40 never ran: evict calls it, from behind src/plan.c:88" */
void explanation_headline(Buffer *out, const Explanation *explanation);
/* " is set at", to follow its name. */
const char *origin_verb(OriginKind kind);
/* For people. A debugger's frame has its class, but no further scopes. */
Str origin_name(const ValueOrigin *origin);
Str row_function(const SourceRow *row);
/* "ran 9 times", "never ran", or nothing. */
void row_add_count(Buffer *out, const SourceRow *row);
/* The same, and the condition that kept it from running unless that is the one explained. */
void row_add_state(Buffer *out, const SourceRow *row, const Cause *explained);

enum { EXPLANATION_TABLES = 12 };
/* The one cause comes first. */
void explanation_tables(const Explanation *explanation, Table tables[EXPLANATION_TABLES]);

#endif
