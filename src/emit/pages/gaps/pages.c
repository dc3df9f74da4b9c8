/* The leading pages show source. Excerpts of every cause would hold most of a poorly tested project
 * a second time, so the rest are plain lists. */
#include "analyze/causes/table.h"
#include "analyze/causes/words.h"
#include "emit/pages/gaps/builder.h"

enum { DETAILED_CAUSES = 300, CARDS_PER_PAGE = 100, ROWS_PER_PAGE = 1000, GAPS_PER_PAGE = 2000 };

/* A stretch of the causes, and of their gaps. */
typedef struct {
    size_t first, end, first_gap, end_gap;
} Stretch;

static Stretch stretch_after(const GapList *list, Stretch before) {
    Stretch next = {before.end, before.end, before.end_gap, before.end_gap};
    size_t end = next.first < DETAILED_CAUSES ? LESSER(next.first + CARDS_PER_PAGE, DETAILED_CAUSES)
                                              : next.first + ROWS_PER_PAGE;
    while (next.end < LESSER(end, list->causes.count) &&
           next.end_gap - next.first_gap < GAPS_PER_PAGE)
        next.end_gap += list->causes.items[next.end++].gap_count;
    return next;
}

static Str page_file(Builder *builder, size_t page) {
    return page == 0 ? STR("gaps.html") : arena_format(builder->arena, "gaps-%zu.html", page + 1);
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

static void add_page(Builder *builder, const Summary *summary, size_t page, Stretch stretch) {
    const GapList *list = builder->list;
    Str file = page_file(builder, page);
    for (size_t i = stretch.first; i < stretch.end; i++) {
        builder->causes[i].rank = i + 1;
        builder->causes[i].page_url =
            arena_format(builder->arena, "%s#g%s", file.data, list->causes.items[i].head->id);
    }
    SitePage description = {file.data, "gaps.html", "Gaps", "Gaps", NULL, ORDER_GAPS};
    if (page > 0) {
        description.heading =
            arena_format(builder->arena, "Causes %zu to %zu", stretch.first + 1, stretch.end).data;
        description.tab = NULL;
        description.parent = "gaps.html";
    }
    Value *values = site_add_page(builder->site, description);
    set_summary(builder, summary, values);
    value_set_structs(
        values, "causes",
        (Structs){&cause_row_shape, builder->causes + stretch.first, stretch.end - stretch.first});
    value_set_structs(values, "gaps",
                      (Structs){&gap_row_shape, builder->gaps + stretch.first_gap,
                                stretch.end_gap - stretch.first_gap});
    value_set_text(values, "inference_note", summary->inference_note);
    value_set_flag(values, "detailed", stretch.first < DETAILED_CAUSES);
    value_set_text(values, "previous", page > 0 ? page_file(builder, page - 1) : STR(""));
    value_set_text(values, "next",
                   stretch.end < list->causes.count ? page_file(builder, page + 1) : STR(""));
}

static bool add_accepted_page(Site *site, const GapList *list) {
    Table table = accepted_table(list);
    bool any = table_row_count(&table) > 0;
    if (any) {
        SitePage page = {ACCEPTED_PAGE, "accepted.html", "Accepted gaps", .parent = "gaps.html"};
        value_set(site_add_page(site, page), "table",
                  site_table(site, &table, (SiteTableStyle){.max_rows = 5000}));
    }
    table_free(&table);
    return any;
}

static size_t count_top_entries(const GapList *list) {
    size_t count = 0;
    for (size_t i = 0; i < list->causes.count && count < CARD_ROWS;
         i += cause_entry_size(&list->causes.items[i]))
        count++;
    return count;
}

void gaps_add_pages(Site *site, Explainer explainer) {
    const GapList *list = explainer.list;
    Value *card = site_add_card(site, "gaps-card.html", ORDER_GAPS);
    Arena *arena = value_arena(card);
    Builder *builder = ARENA_NEW(arena, Builder, 1);
    *builder = (Builder){site,
                         list,
                         arena,
                         .causes = ARENA_NEW(arena, CauseRow, list->causes.count + 1),
                         .gaps = ARENA_NEW(arena, GapRow, list->gaps.count + 1),
                         .top_causes = ARENA_NEW(arena, CauseRow, CARD_ROWS),
                         .explainer = explainer,
                         .top_gaps = ARENA_NEW(arena, GapRow, CARD_ROWS),
                         .detailed_count = DETAILED_CAUSES,
                         .index = site_add_data(site, "causes")};
    Summary summary = {.inference_note = str_from(gaps_inference_note(list)),
                       .has_accepted = add_accepted_page(site, list)};
    gaps_overview(&builder->text, list);
    summary.overview = keep_text(builder);
    gaps_left_out(&builder->text, list);
    summary.left_out = keep_text(builder);
    Stretch stretch = {0};
    for (size_t page = 0; page == 0 || stretch.end < list->causes.count; page++) {
        stretch = stretch_after(list, stretch);
        add_page(builder, &summary, page, stretch);
    }
    set_summary(builder, &summary, card);
    value_set_structs(card, "causes",
                      (Structs){&cause_row_shape, builder->top_causes, count_top_entries(list)});
    value_set_structs(
        card, "gaps",
        (Structs){&gap_row_shape, builder->top_gaps, LESSER(list->gaps.count, CARD_ROWS)});
    mark_sources(builder);
    buffer_free(&builder->text);
    site_fill_later(site, fill_rows, builder);
}
