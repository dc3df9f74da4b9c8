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

/* A stretch of the causes. */
typedef struct {
    size_t first, end;
    size_t gap_count;
} Stretch;

/* Fills the rows of one stretch. Copies of it share what they point to. */
typedef struct {
    Site *site;
    const GapList *list;
    bool has_stored_tests;
    Str *page_urls;      /* for each cause */
    uint32_t *gap_ranks; /* for each gap that was found; NULL unless a theme may show them */

    Stretch stretch;
    Arena *arena;
    CauseRow *causes;
    GapRow *gaps;  /* cause by cause */
    Buffer *index; /* may be NULL */
    Buffer text;
    const Card *cards; /* NULL unless the causes get cards, with source */
} Builder;

#define ACCEPTED_PAGE "accepted.html"

enum { CARD_ROWS = 5, MAX_BEHIND = 2000 };

static inline Str keep_text(Builder *builder) {
    Str kept = arena_copy(builder->arena, buffer_str(&builder->text));
    builder->text.size = 0;
    return kept;
}

static inline size_t rank_of(const Builder *builder, const Cause *cause) {
    return (size_t)(cause - builder->list->causes.items) + 1;
}

static inline Str page_url_of(const Builder *builder, const Cause *cause) {
    return builder->page_urls[rank_of(builder, cause) - 1];
}

/* For a cause of the stretch. */
static inline CauseRow *row_of_cause(const Builder *builder, const Cause *cause) {
    return &builder->causes[rank_of(builder, cause) - 1 - builder->stretch.first];
}

static inline Str source_url(const Builder *builder, const Name *path, uint32_t line) {
    return site_source_url_in(builder->site, builder->arena, path, line);
}

/* rows.c. `causes` and `gaps` have room for the stretch. Cards use the site's arena, so only a late
 * fill may ask for them. */
void fill_rows(Builder *builder);
void fill_gap(Builder *builder, const Gap *gap, GapRow *row);
/* facts.c: for a cause that has a card. */
void add_facts(Builder *builder, const Cause *cause);
/* accepted.c: false if there is no accepted gap, and so no page. */
bool add_accepted_page(Site *site, const GapList *list);
/* marks.c: for all causes. */
void mark_sources(Builder *builder);

#endif
