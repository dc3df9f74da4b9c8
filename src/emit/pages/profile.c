#include "emit/pages/profile.h"

#include "analyze/profile/tables.h"

enum { PAGE_ROWS = 1000, SIDE_ROWS = 100, CARD_ROWS = 10 };

static void mark_sources(Site *site, const ProfileJoin *join) {
    if (!join->has_coverage)
        VECTOR_EACH (const FunctionMatch, match, &join->matches)
            site_add_source(site, match->place.path);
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
    const Value *shown =
        table_row_count(&table) >= least_rows ? site_table(site, &table, style) : NULL;
    table_free(&table);
    return shown;
}

static const Value *show_hottest(Site *site, CallView *view, const CallLinks *calls, Str root,
                                 bool card) {
    Table table = profile_flat_table(
        view, (ProfileTableStyle){
                  .by_self = true, .for_people = true, .links_calls = true, .root = root});
    VECTOR_EACH (Column, column, &table.columns)
        if (card && (column->style == COLUMN_COUNT || column->style == COLUMN_NUMBER))
            column->title = NULL;
    const ViewFunction **order = profile_ordered_functions(view, true);
    Str *urls = allocate(view->functions.count, sizeof *urls);
    for (size_t i = 0; i < view->functions.count; i++)
        urls[i] = call_links_url(calls, order[i]->thread, order[i]->function);
    const Value *shown = show_table(site, table, 1,
                                    (SiteTableStyle){.max_rows = card ? CARD_ROWS : PAGE_ROWS,
                                                     .link_column = "name",
                                                     .second_urls = urls,
                                                     .second_column = "calls",
                                                     .bar_columns = "self_percent",
                                                     .plain = card});
    free(urls);
    free(order);
    return shown;
}

static const Value *show_poorly_tested(Site *site, const CallView *view, double well_tested,
                                       size_t rows) {
    return show_table(
        site, profile_poorly_tested_table(view, well_tested), 1,
        (SiteTableStyle){
            .max_rows = rows, .link_column = "name", .bar_columns = "own_percent", .plain = true});
}

static Value *with_summary(Value *object, const CallView *view, Str summary) {
    value_set_text(object, "summary", summary);
    value_set_flag(object, "has_coverage", view->join->has_coverage);
    return object;
}

void profile_add_pages(Site *site, CallView *view, Str root, double well_tested) {
    call_view_use_display_names(view);
    mark_sources(site, view->join);
    Buffer text = {0};
    profile_summarise(&text, view);
    Buffer why = {0};
    const char *remedy = profile_explain_no_lines(&why, view->join->profile);
    if (remedy)
        buffer_format(&text, " Source links are missing, as %s; %s.", buffer_text(&why), remedy);
    buffer_free(&why);
    Str summary = buffer_str(&text);

    const SitePage pages[] = {
        {"profile.html", "profile.html", "Hot functions", "Hot functions", NULL, ORDER_PROFILE},
        {"call-tree.html", "profile-tree.html", "Call tree", "Call tree", NULL, ORDER_PROFILE + 1},
        {"flame-graph.html", "profile-flame.html", "Flame graph", "Flame graph", NULL,
         ORDER_PROFILE + 2},
    };
    Value *hot = with_summary(site_add_page(site, pages[0]), view, summary);
    CallLinks calls = calls_add_page(site, view);
    value_set(hot, "functions", show_hottest(site, view, &calls, root, false));
    value_set(hot, "poorly_tested", show_poorly_tested(site, view, well_tested, SIDE_ROWS));
    value_set(hot, "unmatched",
              show_table(site, profile_unmatched_table(view), 1,
                         (SiteTableStyle){.max_rows = SIDE_ROWS, .plain = true}));
    value_set(hot, "events",
              show_table(site, profile_events_table(view), 2,
                         (SiteTableStyle){.link_column = "", .plain = true}));
    Value *tree = with_summary(site_add_page(site, pages[1]), view, summary);
    Value *flame = with_summary(site_add_page(site, pages[2]), view, summary);
    profile_tree_pages_fill(site, view, &calls, tree, flame);

    Value *card =
        with_summary(site_add_card(site, "profile-card.html", ORDER_PROFILE), view, summary);
    value_set_real(card, "well_tested", well_tested, 0);
    value_set(card, "functions",
              view->join->has_coverage ? show_poorly_tested(site, view, well_tested, CARD_ROWS)
                                       : show_hottest(site, view, &calls, root, true));
    call_links_free(&calls);
    buffer_free(&text);
}
