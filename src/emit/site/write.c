/* Renders a whole site: first each file's pages, then those that tell of the whole run. */
#include "base/file.h"
#include "base/json.h"
#include "base/number.h"
#include "base/output.h"
#include "emit/site/page_writer.h"
#include "emit/site/search_index.h"

typedef struct {
    size_t file; /* in Site.files */
    size_t cost;
    bool functions; /* otherwise the source page */
} FileTask;

typedef struct {
    Site *site;
    SiteOutput output;
    PageWriter *page_writers;
    VECTOR(FileTask) tasks;
    Buffer *indexed; /* for each file, its functions' part of the search index */
} WriteJob;

static void add_tab(SiteOutput *output, Tab tab) {
    VECTOR_PUSH(&output->tabs, tab);
    Tab *tabs = output->tabs.items;
    for (size_t at = output->tabs.count - 1; at > 0 && tabs[at - 1].order > tab.order; at--) {
        tabs[at] = tabs[at - 1];
        tabs[at - 1] = tab;
    }
}

static void list_tabs(SiteOutput *output) {
    const Site *site = output->site;
    if (!site_find_page(site, FRONT_PAGE))
        add_tab(output, (Tab){"Overview", FRONT_PAGE, 0});
    if (site->folders.count > 0)
        add_tab(output, (Tab){"Files", FILES_PAGE, ORDER_FILES});
    VECTOR_EACH (const AddedPage, added, &site->pages)
        if (added->page.tab)
            add_tab(output, (Tab){added->page.tab, added->page.file, added->page.order});
    if (site->options.dataset)
        add_tab(output, (Tab){"Inputs", INPUTS_PAGE, ORDER_INPUTS});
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
        if (notice_is_expected(notice->kind))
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
static void list_file_tasks(WriteJob *job) {
    enum { LINES_PER_FUNCTION = 20 }; /* about as costly */
    for (size_t i = 0; i < job->site->files.count; i++) {
        const SiteFile *file = job->site->files.items[i];
        if (file->url.size == 0)
            continue;
        const Records *records = file->coverage ? &file->coverage->records : &(Records){0};
        VECTOR_PUSH(&job->tasks,
                    (FileTask){i, 3 * records->lines.count + records->branches.count, false});
        if (records->functions.count > 0)
            VECTOR_PUSH(&job->tasks,
                        (FileTask){i, LINES_PER_FUNCTION * records->functions.count, true});
    }
    VECTOR_SORT(&job->tasks, compare_tasks);
}

/* The late fills share the site's arena, so they are one task: the first. */
static bool write_file_task(void *context, size_t index, unsigned worker, Error *error) {
    WriteJob *job = context;
    if (index == 0) {
        VECTOR_EACH (const LateFill, late, &job->site->late_fills)
            late->fill(late->context);
        return true;
    }
    PageWriter *writer = &job->page_writers[worker];
    const FileTask *task = &job->tasks.items[index - 1];
    SiteFile *file = job->site->files.items[task->file];
    arena_reset(&writer->arena);
    const StandardPages *pages = job->site->options.pages;
    return task->functions ? pages->write_functions(writer, file, &job->indexed[task->file], error)
                           : pages->write_source(writer, file, error);
}

static bool write_added_page(PageWriter *writer, const AddedPage *added, Error *error) {
    const SitePage *page = &added->page;
    PageHead head = {str_from(page->file), page->template, str_from(page->heading),
                     .tab = page->tab ? page->file : page->parent};
    const AddedPage *parent = site_find_page(writer->site, page->parent);
    if (parent) {
        head.parent_label = str_from(parent->page.heading);
        head.parent_url = str_from(parent->page.file);
    }
    return page_write(writer, &head, added->values, error);
}

static void add_search_index(const WriteJob *job, Buffer *out) {
    for (size_t i = 0; i < job->site->files.count; i++) {
        const SiteFile *file = job->site->files.items[i];
        if (file->url.size == 0)
            continue;
        search_index_add_file(out, file->url, file->name);
        buffer_add(out, buffer_str(&job->indexed[i]));
    }
    VECTOR_EACH (Folder *const, folder, &job->site->folders)
        if ((*folder)->parent && site_folder_has_page(job->site, *folder))
            search_index_add_other(out, (*folder)->url, (*folder)->name, STR("Folder"));
    buffer_add(out, buffer_str(&job->site->findable));
}

/* Pages opened from a disk may load a script, but no other kind of file. */
static bool write_script(const WriteJob *job, const char *name, const char *variable, Buffer *text,
                         Error *error) {
    Buffer file = {0}, script = {0};
    buffer_format(&file, "%s.js", name);
    buffer_format(&script, "%s = ", variable);
    JsonWriter *writer = json_writer_open(&script, false);
    json_write_string(writer, (Str){buffer_text(text), text->size});
    json_writer_close(writer);
    bool ok = staging_add(job->output.staging, buffer_str(&file), buffer_str(&script), error);
    buffer_free(&file);
    buffer_free(&script);
    return ok;
}

static bool write_scripts(const WriteJob *job, Error *error) {
    Buffer text = {0};
    add_search_index(job, &text);
    bool ok = write_script(job, "search", "covlapSearchIndex", &text, error);
    VECTOR_EACH (const ScriptData, data, &job->site->data) {
        text.size = 0;
        buffer_format(&text, "covlapData_%s", data->name);
        ok = ok && write_script(job, data->name, buffer_text(&text), data->text, error);
    }
    buffer_free(&text);
    return ok;
}

/* The search index, the added pages, the folders, and then the list of all files. */
static bool write_other_task(void *context, size_t index, unsigned worker, Error *error) {
    WriteJob *job = context;
    const Site *site = job->site;
    PageWriter *writer = &job->page_writers[worker];
    arena_reset(&writer->arena);
    if (index-- == 0)
        return !job->output.staging || site->files.count + site->findable.size == 0 ||
               write_scripts(job, error);
    if (index < site->pages.count)
        return write_added_page(writer, &site->pages.items[index], error);
    index -= site->pages.count;
    if (index == 0 && site_find_page(site, FRONT_PAGE))
        return true;
    if (index < site->folders.count || index == 0)
        return site->options.pages->write_folder(
            writer, site->folders.count ? site->folders.items[index] : NULL, error);
    return site->options.pages->write_file_list(writer, error);
}

static bool check_strict(const SiteOptions *options, Error *error) {
    if (!options->strict || !options->notices)
        return true;
    VECTOR_EACH (const Notice, notice, notices_list(options->notices))
        if (!notice_is_expected(notice->kind))
            return FAIL(error, "--strict: stopping because of the notices above");
    return true;
}

static bool write_pages(WriteJob *job, Error *error) {
    Site *site = job->site;
    Workers workers = site->options.workers;
    if (!parallel_for(workers, "Writing pages", 1 + job->tasks.count, write_file_task, job, error))
        return false;
    if (site->options.dataset)
        site->options.pages->add_inputs(site);
    size_t others =
        1 + site->pages.count + GREATER(site->folders.count, (size_t)1) + (site->folders.count > 0);
    return parallel_for(workers, NULL, others, write_other_task, job, error) &&
           check_strict(&site->options, error);
}

static bool write_folder(WriteJob *job, Error *error) {
    const Site *site = job->site;
    Staging *staging = job->output.staging =
        staging_open(site->options.output, site->options.overwrite, error);
    if (!staging)
        return false;
    bool ok = write_pages(job, error) &&
              staging_add(staging, STR("style.css"), buffer_str(&site->theme.style), error) &&
              staging_add(staging, STR("script.js"), buffer_str(&site->theme.script), error);
    return staging_close(staging, ok, error);
}

static bool write_bundle(WriteJob *job, Error *error) {
    Site *site = job->site;
    PageWriter *writer = &job->page_writers[0];
    writer->text.size = writer->page.size = 0;
    add_search_index(job, &writer->text);
    Value *values = site_object(site);
    value_set(values, "site", job->output.site_values);
    value_set_text(values, "style", buffer_str(&site->theme.style));
    value_set_text(values, "script", buffer_str(&site->theme.script));
    value_set_text(values, "search_index", buffer_str(&writer->text));
    Value *list = value_set_list(values, "data");
    VECTOR_EACH (const ScriptData, data, &site->data) {
        Value *item = value_add_object(list);
        value_set_text(item, "name", str_from(data->name));
        value_set_text(item, "text", buffer_str(data->text));
    }
    value_set_structs(values, "pages", bundle_pages(job->output.bundle, STR(FRONT_PAGE)));
    Rendering rendering = {.template = "single-file.html", .values = values};
    return template_render(writer->renderer, rendering, &writer->page, error) &&
           output_replace(site->options.output, buffer_str(&writer->page), error);
}

static bool write_single_file(WriteJob *job, Error *error) {
    const SiteOptions *options = &job->site->options;
    if (!options->overwrite && is_regular_file(options->output) && !is_own_page(options->output))
        return FAIL(error,
                    "%s: covlap did not write this file, and will not replace it; name it "
                    "with -o if it is to go",
                    options->output);
    job->output.bundle = bundle_new();
    bool ok = write_pages(job, error) && write_bundle(job, error);
    bundle_free(job->output.bundle);
    return ok;
}

static void free_page_writer(PageWriter *writer) {
    renderer_free(writer->renderer);
    arena_free(&writer->arena);
    buffer_free(&writer->page);
    buffer_free(&writer->text);
    buffer_free(&writer->code);
    source_free(&writer->source);
    VECTOR_FREE(&writer->lines);
}

bool site_write(Site *site, Error *error) {
    unsigned jobs = site->options.workers.jobs;
    WriteJob job = {.site = site,
                    .output = {.site = site, .site_values = describe_site(site)},
                    .page_writers = ARENA_NEW(&site->arena, PageWriter, jobs),
                    .indexed = ARENA_NEW(&site->arena, Buffer, site->files.count)};
    list_tabs(&job.output);
    list_file_tasks(&job);
    for (unsigned i = 0; i < jobs; i++)
        job.page_writers[i] =
            (PageWriter){&job.output, site, .renderer = renderer_new(site->theme.templates)};
    bool ok =
        site->options.single_file ? write_single_file(&job, error) : write_folder(&job, error);
    for (unsigned i = 0; i < jobs; i++)
        free_page_writer(&job.page_writers[i]);
    for (size_t i = 0; i < site->files.count; i++)
        buffer_free(&job.indexed[i]);
    VECTOR_FREE(&job.tasks);
    VECTOR_FREE(&job.output.tabs);
    return ok;
}
