#include "emit/pages/profile.h"

#include "analyze/profile/tables.h"
#include "emit/long_names.h"

enum { PAGE_ROWS = 1000, SIDE_ROWS = 100, CARD_ROWS = 10 };

static void mark_sources(Site *site, const ProfileJoin *join) {
    if (!join->has_coverage)
        VECTOR_EACH (const FunctionMatch, match, &join->matches)
            site_add_source(site, match->path);
    VECTOR_EACH (const FileHeat, heat, &join->heat) {
        if (!heat->file)
            site_add_source(site, heat->path);
        VECTOR_EACH (const LineHeat, line, &heat->lines)
            site_mark_heat(site, heat->path, line->line, percent_of(line->weight, join->total));
    }
    VECTOR_EACH (const FunctionShare, share, &join->shares)
        site_mark_share(site, share->file->path, share->function->symbol,
                        percent_of(share->self, join->total));
}

/* Takes the table. One with under `least_rows` rows gives NULL. */
static const Value *show_table(Site *site, Table table, size_t least_rows, SiteTableStyle style) {
    table_fit_names(&table, LONG_NAME_BYTES);
    const Value *shown =
        table_row_count(&table) >= least_rows ? site_table(site, &table, style) : NULL;
    table_free(&table);
    return shown;
}

static const Value *show_hottest(Site *site, CallView *view, Str root, size_t rows, bool card) {
    Table table = profile_flat_table(
        view,
        (ProfileTableStyle){.by_self = true, .for_people = true, .most_rows = rows, .root = root});
    if (card) {
        VECTOR_EACH (Column, column, &table.columns)
            if (column->style == COLUMN_COUNT || column->style == COLUMN_NUMBER)
                column->title = NULL;
    } else if (view->functions.count > rows) {
        table_add_note(&table, "%zu lighter functions are left out; covlap profile lists them all.",
                       view->functions.count - rows);
    }
    return show_table(
        site, table, 1,
        (SiteTableStyle){.link_column = "name", .bar_columns = "self_percent", .plain = card});
}

static const Value *show_poorly_tested(Site *site, const CallView *view, double well_tested,
                                       size_t rows) {
    return show_table(
        site, profile_poorly_tested_table(view, well_tested), 1,
        (SiteTableStyle){
            .most_rows = rows, .link_column = "name", .bar_columns = "own_percent", .plain = true});
}

static Value *with_summary(Value *object, const CallView *view, Str summary) {
    value_set_text(object, "summary", summary);
    value_set_flag(object, "has_coverage", view->join->has_coverage);
    return object;
}

void profile_add_pages(Site *site, CallView *view, Str root, double well_tested) {
    mark_sources(site, view->join);
    Buffer text = {0};
    profile_summarise(&text, view);
    Str summary = buffer_str(&text);

    const SitePage pages[] = {
        {"profile.html", "profile.html", "Hot functions", "Hot functions", NULL, ORDER_PROFILE},
        {"call-tree.html", "profile-tree.html", "Call tree", "Call tree", NULL, ORDER_PROFILE + 1},
        {"flame-graph.html", "profile-flame.html", "Flame graph", "Flame graph", NULL,
         ORDER_PROFILE + 2},
    };
    Value *hot = with_summary(site_add_page(site, pages[0]), view, summary);
    value_set(hot, "functions", show_hottest(site, view, root, PAGE_ROWS, false));
    value_set(hot, "poorly_tested", show_poorly_tested(site, view, well_tested, SIDE_ROWS));
    value_set(hot, "unmatched",
              show_table(site, profile_unmatched_table(view), 1,
                         (SiteTableStyle){.most_rows = SIDE_ROWS, .plain = true}));
    value_set(hot, "events",
              show_table(site, profile_events_table(view), 2,
                         (SiteTableStyle){.link_column = "", .plain = true}));
    Value *tree = with_summary(site_add_page(site, pages[1]), view, summary);
    Value *flame = with_summary(site_add_page(site, pages[2]), view, summary);
    profile_tree_pages_fill(site, view, tree, flame);

    Value *card =
        with_summary(site_add_card(site, "profile-card.html", ORDER_PROFILE), view, summary);
    value_set_real(card, "well_tested", well_tested, 0);
    value_set(card, "functions",
              view->join->has_coverage ? show_poorly_tested(site, view, well_tested, CARD_ROWS)
                                       : show_hottest(site, view, root, CARD_ROWS, true));
    buffer_free(&text);
}
