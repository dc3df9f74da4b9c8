/* The leading pages show source. Excerpts of every cause would hold most of a poorly tested project
 * a second time, so the rest are plain lists, whose rows are held only while each is written. */
#include "emit/gaps/phrases.h"
#include "emit/pages/gaps/builder.h"

enum { CARDS_PER_PAGE = 100, ROWS_PER_PAGE = 1000, GAPS_PER_PAGE = 2000 };

static Stretch stretch_from(const GapList *list, size_t first, size_t max_causes, size_t max_gaps) {
    Stretch stretch = {first, first, 0};
    while (stretch.end < LESSER(first + max_causes, list->causes.count) &&
           stretch.gap_count < max_gaps)
        stretch.gap_count += list->causes.items[stretch.end++].gap_count;
    return stretch;
}

static void make_room(Builder *builder, Arena *arena, Stretch stretch) {
    builder->arena = arena;
    builder->stretch = stretch;
    builder->causes = ARENA_NEW(arena, CauseRow, stretch.end - stretch.first);
    builder->gaps = ARENA_NEW(arena, GapRow, stretch.gap_count);
}

static Str page_file(Arena *arena, size_t page) {
    return page == 0 ? STR("gaps.html") : arena_format(arena, "gaps-%zu.html", page + 1);
}

/* What the card and every page have. */
typedef struct {
    Str overview, left_out, inference_note;
    bool has_accepted;
} Summary;

static void set_summary(const Builder *builder, const Summary *summary, Value *values) {
    const GapList *list = builder->list;
    value_set_text(values, "overview", summary->overview);
    value_set_text(values, "left_out", summary->left_out);
    value_set_text(values, "accepted_url", summary->has_accepted ? STR(ACCEPTED_PAGE) : STR(""));
    value_set_flag(values, "by_samples",
                   list->gaps.count > 0 && list->gaps.items[0]->node->self_percent > 0);
    value_set_flag(values, "in_production",
                   list->causes.count > 0 && list->causes.items[0].sampled_percent > 0);
    value_set_flag(values, "has_causes", list->causes.count > 0);
}

typedef struct {
    Builder builder;
    Summary summary;
    size_t number; /* from 0 */
} Page;

static void set_page(const Page *page, Value *values) {
    const Builder *builder = &page->builder;
    Stretch stretch = builder->stretch;
    Arena *arena = value_arena(values);
    set_summary(builder, &page->summary, values);
    value_set_structs(values, "causes",
                      (Structs){&cause_row_shape, builder->causes, stretch.end - stretch.first});
    value_set_structs(values, "gaps", (Structs){&gap_row_shape, builder->gaps, stretch.gap_count});
    value_set_text(values, "inference_note", page->summary.inference_note);
    value_set_flag(values, "detailed", stretch.first < MAX_CARDS);
    value_set_text(values, "previous",
                   page->number > 0 ? page_file(arena, page->number - 1) : STR(""));
    value_set_text(values, "next",
                   stretch.end < builder->list->causes.count ? page_file(arena, page->number + 1)
                                                             : STR(""));
}

static void fill_list_page(void *context, Value *values) {
    Page *page = context;
    make_room(&page->builder, value_arena(values), page->builder.stretch);
    fill_rows(&page->builder);
    set_page(page, values);
}

static void add_page(Page *page) {
    Builder *builder = &page->builder;
    Stretch stretch = builder->stretch;
    Str file = page_file(builder->arena, page->number);
    for (size_t i = stretch.first; i < stretch.end; i++)
        builder->page_urls[i] = arena_format(builder->arena, "%s#g%s", file.data,
                                             builder->list->causes.items[i].head->id);
    SitePage description = {file.data, "gaps.html", "Gaps", "Gaps", NULL, ORDER_GAPS};
    if (page->number > 0) {
        description.heading =
            arena_format(builder->arena, "Causes %zu to %zu", stretch.first + 1, stretch.end).data;
        description.tab = NULL;
        description.parent = "gaps.html";
    }
    if (stretch.first < MAX_CARDS) {
        set_page(page, site_add_page(builder->site, description));
        return;
    }
    builder->index = site_add_data(builder->site, "causes");
    builder->cards = NULL;
    site_add_streamed_page(builder->site, description, fill_list_page, page);
}

/* The pages with cards share the rows of `cards`. */
static void add_pages(const Builder *cards, Summary summary) {
    const GapList *list = cards->list;
    for (size_t number = 0, first = 0, first_gap = 0; number == 0 || first < list->causes.count;) {
        Page *page = ARENA_NEW(cards->arena, Page, 1);
        *page = (Page){*cards, summary, number++};
        bool has_cards = first < MAX_CARDS;
        page->builder.stretch = stretch_from(
            list, first, has_cards ? LESSER(CARDS_PER_PAGE, MAX_CARDS - first) : ROWS_PER_PAGE,
            GAPS_PER_PAGE);
        page->builder.causes += has_cards ? first : 0;
        page->builder.gaps += has_cards ? first_gap : 0;
        add_page(page);
        first = page->builder.stretch.end;
        first_gap += page->builder.stretch.gap_count;
    }
}

/* The causes that have cards. */
typedef struct {
    Builder builder;
    Value *front; /* the card on the front page */
} Leading;

/* The first cause of each group, wherever its page is. */
static void set_top_causes(const Leading *leading) {
    const GapList *list = leading->builder.list;
    CauseRow *rows = ARENA_NEW(leading->builder.arena, CauseRow, CARD_ROWS);
    size_t count = 0;
    for (size_t i = 0; i < list->causes.count && count < CARD_ROWS;
         i += cause_entry_size(&list->causes.items[i])) {
        Builder builder = leading->builder;
        if (i >= builder.stretch.end) {
            builder.index = NULL;
            builder.cards = NULL;
            make_room(&builder, builder.arena, stretch_from(list, i, 1, SIZE_MAX));
            fill_rows(&builder);
        }
        rows[count++] = *row_of_cause(&builder, &list->causes.items[i]);
    }
    value_set_structs(leading->front, "causes", (Structs){&cause_row_shape, rows, count});
}

/* Only a theme shows them. Those that are on a page with cards have their source. */
static void set_top_gaps(Leading *leading) {
    Builder *builder = &leading->builder;
    size_t count = builder->gap_ranks ? LESSER(builder->list->gaps.count, CARD_ROWS) : 0;
    GapRow *rows = ARENA_NEW(builder->arena, GapRow, count);
    for (size_t i = 0; i < count; i++)
        fill_gap(builder, builder->list->gaps.items[i], &rows[i]);
    for (const GapRow *row = builder->gaps; row < builder->gaps + builder->stretch.gap_count; row++)
        if (row->rank > 0 && row->rank <= count)
            rows[row->rank - 1] = *row;
    value_set_structs(leading->front, "gaps", (Structs){&gap_row_shape, rows, count});
    buffer_free(&builder->text);
}

static void fill_cards(void *context) {
    Leading *leading = context;
    fill_rows(&leading->builder);
    set_top_causes(leading);
    set_top_gaps(leading);
}

static uint32_t *rank_gaps(const GapList *list, Arena *arena) {
    uint32_t *ranks = ARENA_NEW(arena, uint32_t, list->found.count);
    for (uint32_t i = 0; i < list->gaps.count; i++)
        ranks[list->gaps.items[i] - list->found.items] = i + 1;
    return ranks;
}

void gaps_add_pages(Site *site, const GapList *list, const Card *cards, bool has_stored_tests) {
    Value *front = site_add_card(site, "gaps-card.html", ORDER_GAPS);
    Arena *arena = value_arena(front);
    Leading *leading = ARENA_NEW(arena, Leading, 1);
    *leading = (Leading){{site, list, has_stored_tests,
                          .page_urls = ARENA_NEW(arena, Str, list->causes.count),
                          .gap_ranks = site_is_themed(site) ? rank_gaps(list, arena) : NULL,
                          .index = site_add_data(site, "causes"), .cards = cards},
                         front};
    Builder *builder = &leading->builder;
    make_room(builder, arena, stretch_from(list, 0, MAX_CARDS, SIZE_MAX));
    Summary summary = {.inference_note = str_from(gaps_inference_note(list)),
                       .has_accepted = add_accepted_page(site, list)};
    gaps_overview(&builder->text, list);
    summary.overview = keep_text(builder);
    gaps_left_out(&builder->text, list);
    summary.left_out = keep_text(builder);
    buffer_free(&builder->text); /* each page's copy gets its own */
    add_pages(builder, summary);
    set_summary(builder, &summary, front);
    mark_sources(builder);
    buffer_free(&builder->text);
    site_fill_later(site, fill_cards, leading);
}
