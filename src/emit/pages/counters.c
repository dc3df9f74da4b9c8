#include "emit/pages/counters.h"

#include "base/number.h"

enum { MAX_CHARTS = 400, MAX_SELECTIONS = 100, CARD_ROWS = 8 };

typedef struct {
    Site *site;
    size_t charts, left_out;
    bool has_card;
    Buffer text;
} Page;

/* Gives `urls` each series' chart. */
static void add_charts(Page *page, Value *charts, const CounterView *view, Str *urls,
                       uint64_t start_ns, uint64_t end_ns) {
    for (size_t i = 0; i < view->series.count; i++) {
        const CounterSeries *series = &view->series.items[i];
        if (series->figures.values == 0)
            continue;
        if (page->charts == MAX_CHARTS) {
            page->left_out++;
            continue;
        }
        Value *chart = value_add_object(charts);
        value_set_format(chart, "anchor", "counter-%zu", ++page->charts);
        urls[i] = arena_format(value_arena(chart), "counters.html#counter-%zu", page->charts);
        page->text.size = 0;
        counter_add_label(&page->text, series->counter);
        value_set_text(chart, "label", buffer_str(&page->text));
        site_add_findable(page->site,
                          (Findable){urls[i], buffer_str(&page->text), .page = "Counters"});
        counter_chart(chart, series, start_ns, end_ns);
        value_set_format(chart, "peak_time", "%.9g s",
                         (double)(series->figures.peak_ns - start_ns) / 1e9);
    }
}

/* Counters are in order of id. Those that --counter left out have no name any more. */
static void add_counter_names(Buffer *out, const CounterRecording *recording,
                              const CounterSelection *selection) {
    const Counter *counters = recording->counters.items;
    size_t others = 0;
    VECTOR_EACH (const uint32_t, id, &selection->ids) {
        LOWER_BOUND(at, recording->counters.count, counters[at].id < *id);
        if (at == recording->counters.count || counters[at].id != *id) {
            others++;
            continue;
        }
        buffer_add_text(out, out->size > 0 ? "; " : "");
        counter_add_label(out, &counters[at]);
    }
    if (others > 0)
        buffer_format(out, "%s%zu not shown here", out->size > 0 ? "; and " : "", others);
}

static void add_selections(Page *page, Value *object, const CounterRecording *recording,
                           uint64_t start_ns) {
    size_t count = recording->selections.count, shown = LESSER(count, (size_t)MAX_SELECTIONS);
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
        page->text.size = 0;
        add_counter_names(&page->text, recording, selection);
        value_set_text(item, "names", buffer_str(&page->text));
    }
}

/* The card has room for a few rows and columns of one recording. */
static void add_card(Page *page, Table *table, const Str *urls, Str input) {
    static const char *const hidden[] = {"id",  "kind", "values",      "min",
                                         "max", "rate", "peak_seconds"};
    for (size_t i = 0; i < COUNT_OF(hidden); i++)
        table->columns.items[table_column(table, hidden[i])].title = NULL;
    SiteTableStyle style = {
        .max_rows = CARD_ROWS, .link_column = "name", .urls = urls, .plain = true};
    Value *card = site_add_card(page->site, "counters-card.html", ORDER_COUNTERS);
    value_set_text(card, "input", input);
    value_set(card, "counters", site_table(page->site, table, style));
    page->has_card = true;
}

/* `view` is of one recording. */
static void add_recording(Page *page, Value *object, const CounterView *view) {
    const CounterRecording *recording = view->counters->recordings.items;
    uint64_t start_ns = 0, end_ns = 0;
    recording_span(recording, &start_ns, &end_ns);
    Str *urls = allocate_zeroed(view->series.count, sizeof *urls);
    add_selections(page, object, recording, start_ns);
    add_charts(page, value_set_list(object, "charts"), view, urls, start_ns, end_ns);
    page->text.size = 0;
    recording_add_label(&page->text, recording);
    value_set_text(object, "input", buffer_str(&page->text));
    value_set_text(object, "process", name_str(recording->process));
    Table table = counters_table(view);
    SiteTableStyle style = {.link_column = "name", .urls = urls};
    value_set(object, "counters", site_table(page->site, &table, style));
    if (!page->has_card)
        add_card(page, &table, urls, buffer_str(&page->text));
    table_free(&table);
    free(urls);
}

void counters_add_page(Site *site, const CounterView *view) {
    Page page = {.site = site};
    Value *value = site_add_page(site, (SitePage){.file = "counters.html",
                                                  .template = "counters.html",
                                                  .heading = "Counters",
                                                  .tab = "Counters",
                                                  .order = ORDER_COUNTERS});
    Value *recordings = value_set_list(value, "recordings");
    size_t end = 0;
    VECTOR_EACH (CounterRecording, recording, &view->counters->recordings) {
        size_t first = end;
        while (end < view->series.count && view->series.items[end].recording == recording)
            end++;
        Counters alone = {.recordings = {.items = recording, .count = 1}};
        CounterView part = {.counters = &alone,
                            .series = {.items = end > first ? &view->series.items[first] : NULL,
                                       .count = end - first},
                            .period_ns = view->period_ns};
        if (end > first || recording->counters.count == 0)
            add_recording(&page, value_add_object(recordings), &part);
    }
    if (page.left_out > 0)
        value_set_count(value, "charts_left_out", page.left_out);
    buffer_free(&page.text);
}
