/* The layout that every page shares. */
#include "emit/site/page_writer.h"

#include "base/number.h"
#include "base/path.h"

typedef struct {
    Str metric, percent, level;
    uint64_t hit, found, missed;
    bool measured, leading;
    bool is_part; /* of the branches */
    Structs parts;
} Rate;

static const Field rate_fields[] = {
    FIELD(Rate, metric, FIELD_TEXT),   FIELD(Rate, percent, FIELD_TEXT),
    FIELD(Rate, level, FIELD_TEXT),    FIELD(Rate, hit, FIELD_COUNT),
    FIELD(Rate, found, FIELD_COUNT),   FIELD(Rate, missed, FIELD_COUNT),
    FIELD(Rate, measured, FIELD_FLAG), FIELD(Rate, leading, FIELD_FLAG),
    FIELD(Rate, is_part, FIELD_FLAG),  FIELD(Rate, parts, FIELD_STRUCTS),
};
static const Shape rate_shape = SHAPE(Rate, rate_fields);

Str page_percent(PageWriter *writer, double percent, int decimals) {
    writer->text.size = 0;
    buffer_add_percent(&writer->text, percent, decimals);
    return arena_copy(&writer->arena, buffer_str(&writer->text));
}

static Rate rate_of(PageWriter *writer, const char *metric, Tally tally) {
    Rate rate = {.metric = str_from(metric),
                 .hit = tally.hit,
                 .found = tally.found,
                 .missed = tally.found - tally.hit,
                 .measured = tally.found > 0};
    if (rate.measured) {
        double percent = percent_of(tally.hit, tally.found);
        rate.percent = page_percent(writer, percent, 1);
        rate.level = site_level(writer->site, percent);
    }
    return rate;
}

Structs page_rates(PageWriter *writer, const Totals *totals, unsigned metrics) {
    static const char *const titles[METRIC_COUNT] = {"Lines", "Functions", "Branches", "Conditions",
                                                     "Regions"};
    Rate *rates = ARENA_NEW(&writer->arena, Rate, METRIC_COUNT);
    size_t count = 0;
    for (unsigned metric = 0; metric < METRIC_COUNT; metric++) {
        if (metrics >> metric & 1) {
            rates[count] = rate_of(writer, titles[metric], totals->of[metric]);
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

Str page_link(PageWriter *writer, Str from, Str url) {
    if (!is_in_pages_folder(from) || url.size == 0 || url.data[0] == '/' || url.data[0] == '#' ||
        str_strip_prefix(&url, STR(PAGES_FOLDER "/")) || str_contains(url, STR("://")))
        return url;
    return arena_join(&writer->arena, STR("../"), url);
}

static Value *add_link(PageWriter *writer, Value *list, const PageHead *head, Str label, Str url) {
    Value *link = value_add_object(list);
    value_set_text(link, "label", label);
    value_set_text(link, "url", page_link(writer, head->url, url));
    return link;
}

static void add_folder_crumbs(PageWriter *writer, Value *crumbs, const PageHead *head,
                              const Folder *folder) {
    if (!folder)
        return;
    add_folder_crumbs(writer, crumbs, head, folder->parent);
    Str label = folder->label;
    if (label.size > 1)
        str_strip_suffix(&label, STR("/"));
    if (label.size > 0)
        add_link(writer, crumbs, head, label, folder->parent ? folder->url : STR(FILES_PAGE));
}

static void set_navigation(PageWriter *writer, Value *page, const PageHead *head) {
    Value *tabs = value_set_list(page, "tabs");
    VECTOR_EACH (const Tab, tab, &writer->output->tabs) {
        Value *link = add_link(writer, tabs, head, str_from(tab->label), str_from(tab->file));
        value_set_flag(link, "current", head->tab && strcmp(head->tab, tab->file) == 0);
    }
    Value *crumbs = value_set_list(page, "crumbs");
    add_folder_crumbs(writer, crumbs, head, head->folder);
    if (head->parent_url.size > 0)
        add_link(writer, crumbs, head, head->parent_label, head->parent_url);
}

/* They add up: the second also has the normal return of each call that may throw. */
static Structs branch_parts(PageWriter *writer, const Totals *totals) {
    Tally all = totals->of[METRIC_BRANCHES], decisions = totals->decisions;
    Rate *parts = ARENA_NEW(&writer->arena, Rate, 2);
    parts[0] = rate_of(writer, "decisions in the code", decisions);
    parts[1] = rate_of(writer, "exception handling",
                       (Tally){all.hit - decisions.hit, all.found - decisions.found});
    return (Structs){&rate_shape, parts, 2};
}

static void set_totals(PageWriter *writer, Value *page, const Totals *totals) {
    unsigned always = 1U << METRIC_LINES | 1U << METRIC_FUNCTIONS | 1U << METRIC_BRANCHES;
    Value *values = value_set_object(page, "totals");
    Structs rates = page_rates(writer, totals, always | metrics_found(&writer->site->totals));
    if (totals->exception_branches.found > 0) {
        Rate *all = ARENA_NEW(&writer->arena, Rate, rates.count + 1);
        memcpy(all, rates.items, METRIC_BRANCHES * sizeof *all);
        all[METRIC_BRANCHES] = rate_of(writer, "Decisions", totals->decisions);
        memcpy(all + METRIC_BRANCHES + 1, (const Rate *)rates.items + METRIC_BRANCHES,
               (rates.count - METRIC_BRANCHES) * sizeof *all);
        all[METRIC_BRANCHES].is_part = true;
        all[METRIC_BRANCHES + 1].parts = branch_parts(writer, totals);
        rates = (Structs){&rate_shape, all, rates.count + 1};
    }
    value_set_structs(values, "rates", rates);
    Rate *exceptions = ARENA_NEW(&writer->arena, Rate, 1);
    *exceptions = rate_of(writer, "", totals->exception_branches);
    value_set_structs(values, "exception_arms",
                      (Structs){&rate_shape, exceptions, exceptions->measured});
}

static bool render_to_file(PageWriter *writer, Rendering rendering, Str url, Error *error) {
    StagedFile file;
    if (!staged_file_open(&file, writer->output->staging, url, error))
        return false;
    rendering.drain = staged_file_write;
    rendering.context = &file;
    bool ok = template_render(writer->renderer, rendering, &writer->page, error) &&
              staged_file_write(&file, buffer_str(&writer->page), error);
    return staged_file_close(&file, ok, error);
}

bool page_write(PageWriter *writer, const PageHead *head, const Value *values, Error *error) {
    const SiteOutput *output = writer->output;
    Value *outer = value_new_object(&writer->arena);
    value_set(outer, "site", output->site_values);
    Value *page = value_set_object(outer, "page");
    value_set_text(page, "heading", head->heading);
    value_set_text(page, "root", is_in_pages_folder(head->url) ? STR("../") : STR(""));
    value_set_flag(page, "front", str_equal(head->url, STR(FRONT_PAGE)));
    set_navigation(writer, page, head);
    if (head->totals || writer->site->folders.count > 0)
        set_totals(writer, page, head->totals ? head->totals : &writer->site->totals);

    Rendering rendering = {.template = output->bundle ? "layout.html" : "document.html",
                           .values = values,
                           .outer = outer,
                           .content = head->template};
    writer->page.size = 0;
    if (output->staging)
        return render_to_file(writer, rendering, head->url, error);
    if (!template_render(writer->renderer, rendering, &writer->page, error))
        return false;
    bundle_add(output->bundle, head->url, buffer_str(&writer->page));
    return true;
}
