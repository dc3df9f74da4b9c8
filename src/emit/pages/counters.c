#include "emit/pages/counters.h"

#include "base/number.h"

enum { MOST_CHARTS = 400, MOST_SELECTIONS = 100, CARD_ROWS = 8 };

typedef struct {
    Site *site;
    const CounterView *view;
    Str *urls;   /* for each series, its chart */
    size_t next; /* series */
    size_t charts, left_out;
    Buffer text;
} Page;

static void set_label(Page *page, Value *object, const Counter *counter) {
    page->text.size = 0;
    counter_add_label(&page->text, counter);
    value_set_text(object, "label", buffer_str(&page->text));
}

static void add_charts(Page *page, Value *object, const CounterRecording *recording,
                       uint64_t start_ns, uint64_t end_ns) {
    Value *charts = value_set_list(object, "charts");
    const CounterSeries *all = page->view->series.items;
    for (; page->next < page->view->series.count && all[page->next].recording == recording;
         page->next++) {
        const CounterSeries *series = &all[page->next];
        if (series->figures.values == 0)
            continue;
        if (page->charts == MOST_CHARTS) {
            page->left_out++;
            continue;
        }
        Value *chart = value_add_object(charts);
        value_set_format(chart, "anchor", "counter-%zu", ++page->charts);
        page->urls[page->next] =
            arena_format(value_arena(chart), "counters.html#counter-%zu", page->charts);
        set_label(page, chart, series->counter);
        counter_chart(chart, series, start_ns, end_ns);
    }
}

static void add_selections(Page *page, Value *object, const CounterRecording *recording,
                           uint64_t start_ns) {
    size_t count = recording->selections.count, shown = LESSER(count, (size_t)MOST_SELECTIONS);
    Value *list = value_set_list(object, "selections");
    value_set_flag(object, "has_selections", count > 0);
    value_set_flag(object, "more_selections", count > shown);
    for (size_t i = 0; i < shown; i++) {
        const CounterSelection *selection = &recording->selections.items[i];
        Value *item = value_add_object(list);
        uint64_t time = selection->has_time ? GREATER(selection->time_ns, start_ns) - start_ns : 0;
        value_set_format(item, "time", "%.6g s", (double)time / 1e9);
        value_set_flag(item, "stopped", selection->period_ns == 0);
        value_set_format(item, "period", "%g ms", (double)selection->period_ns / 1e6);
        page->text.size = 0;
        VECTOR_EACH (const uint32_t, id, &selection->ids)
            buffer_format(&page->text, "%s%u", page->text.size > 0 ? ", " : "", *id);
        value_set_text(item, "ids", buffer_str(&page->text));
    }
}

static void add_recording(Page *page, Value *object, const CounterRecording *recording) {
    uint64_t start_ns = 0, end_ns = 0;
    bool captured = recording_span(recording, &start_ns, &end_ns);
    page->text.size = 0;
    recording_add_label(&page->text, recording);
    value_set_text(object, "input", buffer_str(&page->text));
    value_set_text(object, "process", name_str(recording->process));
    value_set_flag(object, "captured", captured);
    add_selections(page, object, recording, start_ns);
    add_charts(page, object, recording, start_ns, end_ns);
}

/* A card has room for a few rows and columns. */
static void add_card(const Page *page, Table *table) {
    static const char *const hidden[] = {"id", "kind", "values", "min", "max"};
    for (size_t i = 0; i < COUNT_OF(hidden); i++)
        table->columns.items[table_column(table, hidden[i])].title = NULL;
    SiteTableStyle style = {
        .most_rows = CARD_ROWS, .link_column = "name", .urls = page->urls, .plain = true};
    Value *card = site_add_card(page->site, "counters-card.html", ORDER_COUNTERS);
    value_set(card, "counters", site_table(page->site, table, style));
}

void counters_add_page(Site *site, const CounterView *view) {
    Page page = {.site = site, .view = view};
    page.urls = allocate_zeroed(view->series.count, sizeof *page.urls);
    Value *value = site_add_page(site, (SitePage){.file = "counters.html",
                                                  .template = "counters.html",
                                                  .heading = "Counters",
                                                  .tab = "Counters",
                                                  .order = ORDER_COUNTERS});
    Value *recordings = value_set_list(value, "recordings");
    VECTOR_EACH (const CounterRecording, recording, &view->counters->recordings)
        add_recording(&page, value_add_object(recordings), recording);
    if (page.left_out > 0)
        value_set_count(value, "charts_left_out", page.left_out);
    Table table = counters_table(view);
    value_set(value, "counters",
              site_table(site, &table, (SiteTableStyle){.link_column = "name", .urls = page.urls}));
    add_card(&page, &table);
    table_free(&table);
    free(page.urls);
    buffer_free(&page.text);
}
