/* What the files that make the Gaps pages share. */
#ifndef COVLAP_EMIT_PAGES_GAPS_BUILDER_H
#define COVLAP_EMIT_PAGES_GAPS_BUILDER_H

#include "emit/pages/gaps.h"

typedef struct {
    Str id, kind, location, url, function, extent, reason, guard, share;
    uint64_t rank, lines;
    const Value *excerpt, *far_guard;
} GapRow;

typedef struct {
    Str id, kind, location, url, page_url, function, extent, share, condition, verdict, guard;
    Str nearest_test, test_location, test_url, test_command, explain_command;
    uint64_t rank, lines, behind_count, caller_count;
    uint32_t more_behind, more_callers;
    Str author, age;
    bool in_group, is_new, defensive, sampled, has_behind, has_callers;
    Structs origins, behind, callers, stack;
    const Value *excerpt, *far_guard;
} CauseRow;

extern const Shape gap_row_shape, cause_row_shape;

/* It lives in the site's arena. */
typedef struct {
    Site *site;
    const GapList *list;
    Arena *arena;
    CauseRow *causes;     /* as in the list */
    GapRow *gaps;         /* cause by cause */
    CauseRow *top_causes; /* for the card: one of each group */
    Explainer explainer;
    GapRow *top_gaps;      /* for the card: the first of the ranking */
    size_t detailed_count; /* of the causes that show source */
    Buffer *index;
    Buffer text;
} Builder;

#define ACCEPTED_PAGE "accepted.html"

enum { CARD_ROWS = 5, MAX_BEHIND = 2000 };

static inline Str keep_text(Builder *builder) {
    Str kept = arena_copy(builder->arena, buffer_str(&builder->text));
    builder->text.size = 0;
    return kept;
}

static inline CauseRow *row_of_cause(const Builder *builder, const Cause *cause) {
    return &builder->causes[cause - builder->list->causes.items];
}

/* rows.c: takes the Builder. Each cause has its rank and page_url already. */
void fill_rows(void *context);
/* facts.c: for a cause that has a card. */
void add_facts(Builder *builder, const Cause *cause);
/* marks.c: as for fill_rows. */
void mark_sources(Builder *builder);

#endif
