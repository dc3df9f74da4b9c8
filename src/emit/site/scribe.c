/* The layout that every page shares. */
#include "emit/site/scribe.h"

#include "base/number.h"
#include "base/path.h"

typedef struct {
    Str metric, percent, level;
    uint64_t hit, found, missed;
    bool measured, leading;
} Rate;

static const Field rate_fields[] = {
    FIELD(Rate, metric, FIELD_TEXT),   FIELD(Rate, percent, FIELD_TEXT),
    FIELD(Rate, level, FIELD_TEXT),    FIELD(Rate, hit, FIELD_COUNT),
    FIELD(Rate, found, FIELD_COUNT),   FIELD(Rate, missed, FIELD_COUNT),
    FIELD(Rate, measured, FIELD_FLAG), FIELD(Rate, leading, FIELD_FLAG),
};
static const Shape rate_shape = SHAPE(Rate, rate_fields);

Str scribe_percent(Scribe *scribe, double percent, int decimals) {
    scribe->text.size = 0;
    buffer_add_percent(&scribe->text, percent, decimals);
    return arena_copy(&scribe->arena, buffer_str(&scribe->text));
}

static Rate rate_of(Scribe *scribe, const char *metric, Tally tally) {
    Rate rate = {.metric = str_from(metric),
                 .hit = tally.hit,
                 .found = tally.found,
                 .missed = tally.found - tally.hit,
                 .measured = tally.found > 0};
    if (rate.measured) {
        double percent = percent_of(tally.hit, tally.found);
        rate.percent = scribe_percent(scribe, site_shown_rate(scribe->site, percent), 1);
        rate.level = site_level(scribe->site, percent);
    }
    return rate;
}

Structs scribe_rates(Scribe *scribe, const Totals *totals, unsigned metrics) {
    static const char *const titles[METRIC_COUNT] = {"Lines", "Functions", "Branches", "Conditions",
                                                     "Regions"};
    Rate *rates = ARENA_NEW(&scribe->arena, Rate, METRIC_COUNT);
    size_t count = 0;
    for (unsigned metric = 0; metric < METRIC_COUNT; metric++) {
        if (metrics >> metric & 1) {
            rates[count] = rate_of(scribe, titles[metric], totals->of[metric]);
            rates[count++].leading = metric == METRIC_LINES;
        }
    }
    return (Structs){&rate_shape, rates, count};
}

unsigned metrics_found(const Totals *totals) {
    unsigned metrics = 0;
    for (unsigned metric = 0; metric < METRIC_COUNT; metric++)
        metrics |= (unsigned)(totals->of[metric].found > 0) << metric;
    return metrics;
}

static bool is_in_pages_folder(Str url) {
    return str_starts_with(url, STR(PAGES_FOLDER "/"));
}

Str scribe_link(Scribe *scribe, Str from, Str url) {
    if (!is_in_pages_folder(from) || url.size == 0 || url.data[0] == '/' || url.data[0] == '#' ||
        str_strip_prefix(&url, STR(PAGES_FOLDER "/")) || str_contains(url, STR("://")))
        return url;
    return arena_format(&scribe->arena, "../%.*s", (int)url.size, url.data);
}

static Value *add_link(Scribe *scribe, Value *list, const PageHead *head, Str label, Str url) {
    Value *link = value_add_object(list);
    value_set_text(link, "label", label);
    value_set_text(link, "url", scribe_link(scribe, head->url, url));
    return link;
}

static void add_folder_crumbs(Scribe *scribe, Value *crumbs, const PageHead *head,
                              const Folder *folder) {
    if (!folder)
        return;
    add_folder_crumbs(scribe, crumbs, head, folder->parent);
    Str label = folder->label;
    if (label.size > 1)
        str_strip_suffix(&label, STR("/"));
    if (label.size > 0)
        add_link(scribe, crumbs, head, label, folder->parent ? folder->url : STR(FILES_PAGE));
}

static void set_navigation(Scribe *scribe, Value *page, const PageHead *head) {
    Value *tabs = value_set_list(page, "tabs");
    VECTOR_EACH (const Tab, tab, &scribe->edition->tabs) {
        Value *link = add_link(scribe, tabs, head, str_from(tab->label), str_from(tab->file));
        value_set_flag(link, "current", head->tab && strcmp(head->tab, tab->file) == 0);
    }
    Value *crumbs = value_set_list(page, "crumbs");
    add_folder_crumbs(scribe, crumbs, head, head->folder);
    if (head->parent_url.size > 0)
        add_link(scribe, crumbs, head, head->parent_label, head->parent_url);
}

static void set_totals(Scribe *scribe, Value *page, const Totals *totals) {
    unsigned always = 1U << METRIC_LINES | 1U << METRIC_FUNCTIONS | 1U << METRIC_BRANCHES;
    Value *values = value_set_object(page, "totals");
    Structs rates = scribe_rates(scribe, totals, always | metrics_found(&scribe->site->totals));
    if (totals->exception_branches.found > 0) {
        Rate *all = ARENA_NEW(&scribe->arena, Rate, rates.count + 1);
        memcpy(all, rates.items, METRIC_BRANCHES * sizeof *all);
        all[METRIC_BRANCHES] = rate_of(scribe, "Decisions", totals->decisions);
        memcpy(all + METRIC_BRANCHES + 1, (const Rate *)rates.items + METRIC_BRANCHES,
               (rates.count - METRIC_BRANCHES) * sizeof *all);
        rates = (Structs){&rate_shape, all, rates.count + 1};
    }
    value_set_structs(values, "rates", rates);
    Rate *exceptions = ARENA_NEW(&scribe->arena, Rate, 1);
    *exceptions = rate_of(scribe, "", totals->exception_branches);
    value_set_structs(values, "exception_arms",
                      (Structs){&rate_shape, exceptions, exceptions->measured});
}

bool scribe_write_page(Scribe *scribe, const PageHead *head, const Value *values, Error *error) {
    const Edition *edition = scribe->edition;
    Value *outer = value_new_object(&scribe->arena);
    value_set(outer, "site", edition->site_values);
    Value *page = value_set_object(outer, "page");
    value_set_text(page, "heading", head->heading);
    value_set_text(page, "root", is_in_pages_folder(head->url) ? STR("../") : STR(""));
    value_set_flag(page, "front", str_equal(head->url, STR(FRONT_PAGE)));
    set_navigation(scribe, page, head);
    if (head->totals || scribe->site->folders.count > 0)
        set_totals(scribe, page, head->totals ? head->totals : &scribe->site->totals);

    Rendering rendering = {.template = edition->bundle ? "layout.html" : "document.html",
                           .values = values,
                           .outer = outer,
                           .content = head->template};
    scribe->page.size = 0;
    if (!template_render(scribe->renderer, rendering, &scribe->page, error))
        return false;
    if (!edition->bundle)
        return staging_add(edition->staging, head->url, buffer_str(&scribe->page), error);
    bundle_add(edition->bundle, head->url, buffer_str(&scribe->page));
    return true;
}

Value *file_page_values(Scribe *scribe, const SiteFile *file, bool on_source) {
    Value *values = value_new_object(&scribe->arena);
    Value *tabs = value_set_object(values, "file");
    value_set_text(tabs, "name", file->name);
    value_set_text(tabs, "doubt", str_from(file->coverage ? file->coverage->doubt : NULL));
    value_set_flag(tabs, "on_source", on_source);
    value_set_text(tabs, "source_url", path_base_name(file->url));
    if (file->coverage && file->coverage->records.functions.count > 0)
        value_set_text(tabs, "functions_url",
                       path_base_name(site_companion_url(&scribe->arena, file, "functions")));
    value_set_text(tabs, "forge_url", site_forge_url(scribe->site, &scribe->arena, file->name, 0));
    return values;
}
