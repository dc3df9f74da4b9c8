/* Renders a whole site: first each file's pages, then those that tell of the whole run. */
#include "base/escape.h"
#include "base/file.h"
#include "base/json.h"
#include "base/number.h"
#include "base/output.h"
#include "emit/site/scribe.h"

typedef struct {
    size_t file; /* in Site.files */
    size_t cost;
    bool functions; /* otherwise the source page */
} FileTask;

typedef struct {
    Site *site;
    Edition edition;
    Scribe *scribes;
    VECTOR(FileTask) tasks;
    Buffer *indexed; /* for each file, its functions' part of the search index */
} Press;

static void add_tab(Edition *edition, Tab tab) {
    VECTOR_PUSH(&edition->tabs, tab);
    Tab *tabs = edition->tabs.items;
    for (size_t at = edition->tabs.count - 1; at > 0 && tabs[at - 1].order > tab.order; at--) {
        tabs[at] = tabs[at - 1];
        tabs[at - 1] = tab;
    }
}

static void list_tabs(Edition *edition) {
    const Site *site = edition->site;
    if (!site_find_page(site, FRONT_PAGE))
        add_tab(edition, (Tab){"Overview", FRONT_PAGE, 0});
    if (site_has_files_page(site))
        add_tab(edition, (Tab){"Files", FILES_PAGE, ORDER_FILES});
    VECTOR_EACH (const AddedPage, added, &site->pages)
        if (added->page.tab)
            add_tab(edition, (Tab){added->page.tab, added->page.file, added->page.order});
    if (site->options.dataset)
        add_tab(edition, (Tab){"Inputs", INPUTS_PAGE, ORDER_INPUTS});
}

static const char *default_title(const Site *site) {
    const Dataset *dataset = site->options.dataset;
    if (!dataset || site_find_page(site, FRONT_PAGE))
        return "Comparison";
    if (site->folders.count > 0)
        return "Coverage report";
    return dataset->counters && !dataset->profile ? "Counter report" : "Profile report";
}

static void set_warnings(const Site *site, Value *values) {
    Value *list = value_set_list(values, "warnings");
    size_t count = 0;
    for (size_t i = 0; site->options.dataset && site->options.notices &&
                       i < notices_list(site->options.notices)->count;
         i++) {
        const Notice *notice = &notices_list(site->options.notices)->items[i];
        if (notice->kind->expected)
            continue;
        Value *item = value_add_object(list);
        value_set_text(item, "cause", str_from(notice->kind->cause));
        value_set_count(item, "count", notice->count);
        count++;
    }
    if (count > 0)
        value_set_count(values, "warning_count", count);
}

static const Value *describe_site(Site *site) {
    const SiteOptions *options = &site->options;
    Value *values = site_object(site);
    value_set_text(values, "title",
                   str_from(options->title ? options->title : default_title(site)));
    char date[64] = "";
    struct tm parts;
    if (gmtime_r(&options->date, &parts))
        strftime(date, sizeof date, "%Y-%m-%d %H:%M UTC", &parts);
    value_set_text(values, "date", str_from(date));
    value_set_text(values, "version", STR(PACKAGE_VERSION));
    value_set_format(values, "medium", "%g", options->medium);
    value_set_format(values, "high", "%g", options->high);
    set_warnings(site, values);
    value_set_flag(values, "has_coverage", site->folders.count > 0);
    value_set_flag(values, "searchable", site->files.count + site->findable.size > 0);
    return values;
}

static int compare_tasks(const void *a, const void *b) {
    const FileTask *left = a, *right = b;
    if (left->cost != right->cost)
        return ORDER_OF(right->cost, left->cost);
    return ORDER_OF(2 * left->file + left->functions, 2 * right->file + right->functions);
}

/* The largest come first, so that no thread is left with one at the end. */
static void list_file_tasks(Press *press) {
    enum { LINES_PER_FUNCTION = 20 }; /* about as costly */
    for (size_t i = 0; i < press->site->files.count; i++) {
        const SiteFile *file = press->site->files.items[i];
        if (file->url.size == 0)
            continue;
        const Records *records = file->coverage ? &file->coverage->records : &(Records){0};
        VECTOR_PUSH(&press->tasks,
                    (FileTask){i, 3 * records->lines.count + records->branches.count, false});
        if (records->functions.count > 0)
            VECTOR_PUSH(&press->tasks,
                        (FileTask){i, LINES_PER_FUNCTION * records->functions.count, true});
    }
    VECTOR_SORT(&press->tasks, compare_tasks);
}

/* The late fills share the site's arena, so they are one task: the first. */
static bool write_file_task(void *context, size_t index, unsigned worker, Error *error) {
    Press *press = context;
    if (index == 0) {
        VECTOR_EACH (const LateFill, late, &press->site->late_fills)
            late->fill(late->context);
        return true;
    }
    Scribe *scribe = &press->scribes[worker];
    const FileTask *task = &press->tasks.items[index - 1];
    SiteFile *file = press->site->files.items[task->file];
    arena_reset(&scribe->arena);
    return task->functions ? write_function_pages(scribe, file, &press->indexed[task->file], error)
                           : write_source_page(scribe, file, error);
}

static bool write_added_page(Scribe *scribe, const AddedPage *added, Error *error) {
    const SitePage *page = &added->page;
    PageHead head = {str_from(page->file), page->template, str_from(page->heading),
                     .tab = page->tab ? page->file : page->parent};
    const AddedPage *parent = site_find_page(scribe->site, page->parent);
    if (parent) {
        head.parent_label = str_from(parent->page.heading);
        head.parent_url = str_from(parent->page.file);
    }
    return scribe_write_page(scribe, &head, added->values, error);
}

/* A line for each file: its URL, a tab and its name. The lines of its functions follow. */
static void add_search_index(const Press *press, Buffer *out) {
    for (size_t i = 0; i < press->site->files.count; i++) {
        const SiteFile *file = press->site->files.items[i];
        if (file->url.size == 0)
            continue;
        buffer_add(out, file->url);
        buffer_add_byte(out, '\t');
        escape_terminal(out, file->name);
        buffer_add_byte(out, '\n');
        buffer_add(out, buffer_str(&press->indexed[i]));
    }
    buffer_add(out, buffer_str(&press->site->findable));
}

/* Pages opened from a disk may load a script, but no other kind of file. */
static bool write_script(const Press *press, const char *name, const char *variable, Buffer *text,
                         Error *error) {
    Buffer file = {0}, script = {0};
    buffer_format(&file, "%s.js", name);
    buffer_format(&script, "%s = ", variable);
    JsonWriter *writer = json_writer_open(&script, false);
    json_write_string(writer, (Str){buffer_text(text), text->size});
    json_writer_close(writer);
    bool ok = staging_add(press->edition.staging, buffer_str(&file), buffer_str(&script), error);
    buffer_free(&file);
    buffer_free(&script);
    return ok;
}

static bool write_scripts(const Press *press, Error *error) {
    Buffer text = {0};
    add_search_index(press, &text);
    bool ok = write_script(press, "search", "covlapSearchIndex", &text, error);
    VECTOR_EACH (const ScriptData, data, &press->site->data) {
        text.size = 0;
        buffer_format(&text, "covlapData_%s", data->name);
        ok = ok && write_script(press, data->name, buffer_text(&text), data->text, error);
    }
    buffer_free(&text);
    return ok;
}

/* The search index, the added pages, the folders, and then the list of all files. */
static bool write_other_task(void *context, size_t index, unsigned worker, Error *error) {
    Press *press = context;
    const Site *site = press->site;
    Scribe *scribe = &press->scribes[worker];
    arena_reset(&scribe->arena);
    if (index-- == 0)
        return !press->edition.staging || site->files.count + site->findable.size == 0 ||
               write_scripts(press, error);
    if (index < site->pages.count)
        return write_added_page(scribe, &site->pages.items[index], error);
    index -= site->pages.count;
    if (index == 0 && site_find_page(site, FRONT_PAGE))
        return true;
    if (index < site->folders.count || index == 0)
        return write_folder_page(scribe, site->folders.count ? site->folders.items[index] : NULL,
                                 error);
    return write_files_page(scribe, error);
}

static bool check_strict(const SiteOptions *options, Error *error) {
    if (!options->strict || !options->notices)
        return true;
    VECTOR_EACH (const Notice, notice, notices_list(options->notices))
        if (!notice->kind->expected)
            return FAIL(error, "--strict: stopping because of the notices above");
    return true;
}

static bool write_pages(Press *press, Error *error) {
    Site *site = press->site;
    Workers workers = site->options.workers;
    if (!parallel_for(workers, "Writing pages", 1 + press->tasks.count, write_file_task, press,
                      error))
        return false;
    if (site->options.dataset)
        add_inputs_page(site);
    size_t others =
        1 + site->pages.count + GREATER(site->folders.count, (size_t)1) + site_has_files_page(site);
    return parallel_for(workers, NULL, others, write_other_task, press, error) &&
           check_strict(&site->options, error);
}

static bool write_folder(Press *press, Error *error) {
    const Site *site = press->site;
    Staging *staging = press->edition.staging =
        staging_open(site->options.output, site->options.overwrite, error);
    if (!staging)
        return false;
    bool ok = write_pages(press, error) &&
              staging_add(staging, STR("style.css"), buffer_str(&site->theme.style), error) &&
              staging_add(staging, STR("script.js"), buffer_str(&site->theme.script), error);
    return staging_close(staging, ok, error);
}

static bool write_bundle(Press *press, Error *error) {
    Site *site = press->site;
    Scribe *scribe = &press->scribes[0];
    scribe->text.size = scribe->page.size = 0;
    add_search_index(press, &scribe->text);
    Value *values = site_object(site);
    value_set(values, "site", press->edition.site_values);
    value_set_text(values, "style", buffer_str(&site->theme.style));
    value_set_text(values, "script", buffer_str(&site->theme.script));
    value_set_text(values, "search_index", buffer_str(&scribe->text));
    Value *list = value_set_list(values, "data");
    VECTOR_EACH (const ScriptData, data, &site->data) {
        Value *item = value_add_object(list);
        value_set_text(item, "name", str_from(data->name));
        value_set_text(item, "text", buffer_str(data->text));
    }
    value_set_structs(values, "pages", bundle_pages(press->edition.bundle, STR(FRONT_PAGE)));
    Rendering rendering = {.template = "single-file.html", .values = values};
    return template_render(scribe->renderer, rendering, &scribe->page, error) &&
           output_replace(site->options.output, buffer_str(&scribe->page), error);
}

static bool write_single_file(Press *press, Error *error) {
    const SiteOptions *options = &press->site->options;
    if (!options->overwrite && is_regular_file(options->output) && !is_own_page(options->output))
        return FAIL(error,
                    "%s: covlap did not write this file, and will not replace it; name it "
                    "with -o if it is to go",
                    options->output);
    press->edition.bundle = bundle_new();
    bool ok = write_pages(press, error) && write_bundle(press, error);
    bundle_free(press->edition.bundle);
    return ok;
}

static void free_scribe(Scribe *scribe) {
    renderer_free(scribe->renderer);
    arena_free(&scribe->arena);
    buffer_free(&scribe->page);
    buffer_free(&scribe->text);
    buffer_free(&scribe->code);
    source_free(&scribe->source);
    VECTOR_FREE(&scribe->lines);
}

bool site_write(Site *site, Error *error) {
    unsigned jobs = site->options.workers.jobs;
    Press press = {.site = site,
                   .edition = {.site = site, .site_values = describe_site(site)},
                   .scribes = ARENA_NEW(&site->arena, Scribe, jobs),
                   .indexed = ARENA_NEW(&site->arena, Buffer, site->files.count)};
    list_tabs(&press.edition);
    list_file_tasks(&press);
    for (unsigned i = 0; i < jobs; i++)
        press.scribes[i] =
            (Scribe){&press.edition, site, .renderer = renderer_new(site->theme.templates)};
    bool ok =
        site->options.single_file ? write_single_file(&press, error) : write_folder(&press, error);
    for (unsigned i = 0; i < jobs; i++)
        free_scribe(&press.scribes[i]);
    for (size_t i = 0; i < site->files.count; i++)
        buffer_free(&press.indexed[i]);
    VECTOR_FREE(&press.tasks);
    VECTOR_FREE(&press.edition.tabs);
    return ok;
}
