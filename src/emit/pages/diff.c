#include "emit/pages/diff.h"

#include "analyze/diff/tables.h"
#include "analyze/function_names.h"

enum { MAX_ROWS = 2000, CARD_ROWS = 6, MAX_FLAME_GRAPHS = 8 };

static SitePage page_of(bool front) {
    return (SitePage){.file = front ? "index.html" : "diff.html",
                      .template = "diff.html",
                      .heading = "What got hotter or colder",
                      .tab = "Diff",
                      .order = ORDER_COMPARISON};
}

static void set_figures(Value *object, const Diff *diff, size_t side) {
    DiffSummary summary = diff_summary(diff, side);
    value_set_text(object, "base_input", str_from(diff->sides.items[0].input.label));
    value_set_text(object, "other_input", str_from(diff->sides.items[side].input.label));
    value_set_flag(object, "knows_noise", diff_knows_noise(diff, side));
    value_set_count(object, "hotter", summary.hotter);
    value_set_count(object, "colder", summary.colder);
    value_set_count(object, "appeared", summary.appeared);
    value_set_count(object, "vanished", summary.vanished);
    const DiffSide *other = &diff->sides.items[side];
    value_set_text(object, "old_program", name_str(other->old_module));
    value_set_text(object, "new_program", name_str(other->new_module));
    /* Inclusive shares overlap, so their sum means nothing. */
    if (diff->options->inclusive)
        value_set_flag(object, "moved", false);
    else
        value_set_percent(object, "moved", summary.moved_percent, 1);
}

/* `diff` is a copy, so that a card can cut its rows short. */
static const Value *function_table(DiffLinks *links, Diff diff, const SitePage *page, bool card) {
    size_t max_rows = card ? CARD_ROWS : MAX_ROWS;
    if (card)
        diff.entries.count = LESSER(diff.entries.count, max_rows);
    Table table = diff_table(
        (Diff *[]){&diff}, 1,
        (DiffLayout){.shares = true, .amounts = true, .for_people = true, .undecoded = true}, NULL);
    table_use_display_names(&table, 0);
    if (card)
        table.notes.count = 0;
    Str *urls = allocate_zeroed(diff.entries.count, sizeof *urls);
    for (size_t i = 0; i < diff.entries.count; i++)
        urls[i] =
            diff_place_url(links, diff_place_of_entry(&links->places, &diff.entries.items[i]));
    Buffer bars = {0};
    buffer_add_text(&bars, "baseline_percent");
    for (size_t side = 1; side < diff.sides.count; side++)
        buffer_format(&bars, "|percent_%zu", side);
    const char *link = diff_groups_by(&diff.grouping, DIFF_BY_SRCLINE)  ? "srcline"
                       : diff_groups_by(&diff.grouping, DIFF_BY_SYMBOL) ? "name"
                                                                        : "dso";
    const Value *value = site_table(links->site, &table,
                                    (SiteTableStyle){.max_rows = max_rows,
                                                     .link_column = link,
                                                     .urls = urls,
                                                     .bar_columns = buffer_text(&bars),
                                                     .searched_page = page,
                                                     .plain = card});
    buffer_free(&bars);
    free(urls);
    table_free(&table);
    return value;
}

static void add_section(DiffLinks *links, const Diff *diff, const SitePage *page, Value *section,
                        size_t *graphs) {
    const ProfileEvent *event = diff->sides.items[0].event;
    value_set_text(section, "event", name_str(event ? event->name : NULL));
    Value *pairs = value_set_list(section, "pairs");
    for (size_t side = 1; side < diff->sides.count; side++) {
        if (diff->sides.items[side].lacks_event)
            continue;
        Value *pair = value_add_object(pairs);
        set_figures(pair, diff, side);
        bool room = ++*graphs <= MAX_FLAME_GRAPHS;
        value_set(pair, "flame", room ? diff_flame(links, diff, side) : NULL);
        value_set_flag(pair, "flame_left_out", event && !room);
    }
    value_set(section, "functions", function_table(links, *diff, page, false));
}

static const Value *block_table(DiffLinks *links, const Table *blocks, NamePool *names) {
    size_t rows = table_row_count(blocks), symbol = table_column(blocks, "symbol");
    Str *urls = allocate_zeroed(rows, sizeof *urls);
    for (size_t i = 0; i < rows; i++)
        urls[i] = diff_place_url(
            links, diff_place_of_symbol(&links->places,
                                        name_find(names, table_row(blocks, i)[symbol].text)));
    const Value *value =
        site_table(links->site, blocks,
                   (SiteTableStyle){.max_rows = MAX_ROWS, .link_column = "name", .urls = urls});
    free(urls);
    return value;
}

static void add_card(DiffLinks *links, const Diff *diff, const SitePage *page) {
    if (diff->sides.items[1].lacks_event)
        return;
    Value *card = site_add_card(links->site, "diff-card.html", ORDER_COMPARISON);
    set_figures(card, diff, 1);
    value_set(card, "functions", function_table(links, *diff, page, true));
}

void diff_add_page(DiffLinks *links, DiffPage content) {
    const Diffs *diffs = content.diffs;
    const Table *blocks = content.blocks;
    SitePage where = page_of(content.front);
    Value *page = site_add_page(links->site, where);
    value_set(page, "matrix", content.matrix);
    Table inputs = diff_inputs_table(diffs->items, diffs->count);
    value_set(page, "compared", site_table(links->site, &inputs, (SiteTableStyle){.plain = true}));
    table_free(&inputs);
    value_set(page, "blocks",
              blocks ? block_table(links, blocks, diffs->items[0]->options->names) : NULL);
    value_set_flag(page, "several_events", diffs->count > 1);
    Value *sections = value_set_list(page, "sections");
    size_t graphs = 0;
    for (size_t i = 0; i < diffs->count; i++)
        add_section(links, diffs->items[i], &where, value_add_object(sections), &graphs);
    if (!content.front)
        add_card(links, diffs->items[0], &where);
}

void counter_diff_add_page(Site *site, const Table *table, const DiffInput *inputs, size_t count) {
    Table compared = diff_labels_table(inputs, count);
    Value *page = site_add_page(site, page_of(true));
    value_set(page, "compared", site_table(site, &compared, (SiteTableStyle){.plain = true}));
    value_set(page, "counters", site_table(site, table, (SiteTableStyle){0}));
    table_free(&compared);
}
