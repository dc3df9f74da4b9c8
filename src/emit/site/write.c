/* Renders a whole site: first each file's pages, then those that tell of the whole run. */
#include "base/escape.h"
#include "base/file.h"
#include "base/number.h"
#include "base/output.h"
#include "emit/site/page_writer.h"
#include "emit/site/search_index.h"

#define SEARCH_INDEX "search"

typedef struct {
    size_t file; /* in Site.files */
    size_t cost;
    Buffer *index; /* the file's part of the search index, for its functions; NULL: its source */
} FileTask;

typedef struct {
    Site *site;
    SiteOutput output;
    PageWriter *page_writers;
    VECTOR(FileTask) tasks;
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
    return ORDER_OF(2 * left->file + !!left->index, 2 * right->file + !!right->index);
}

static void finish_search_index(Site *site) {
    if (site->files.count + site->findable.size == 0)
        return;
    Buffer *index = site_add_data(site, SEARCH_INDEX);
    VECTOR_EACH (Folder *const, folder, &site->folders)
        if ((*folder)->parent && site_folder_has_page(site, *folder))
            search_index_add_other(index, (*folder)->url, (*folder)->name, STR("Folder"));
    buffer_add(index, buffer_str(&site->findable));
}

/* The largest come first, so that no thread is left with one at the end. */
static void list_file_tasks(WriteJob *job) {
    enum { LINES_PER_FUNCTION = 20, BYTES_PER_LINE = 32 }; /* about as costly */
    for (size_t i = 0; i < job->site->files.count; i++) {
        const SiteFile *file = job->site->files.items[i];
        if (file->url.size == 0)
            continue;
        Buffer *index = site_add_data(job->site, SEARCH_INDEX);
        search_index_add_file(index, file->url, file->name);
        const Records *records = file->coverage ? &file->coverage->records : &(Records){0};
        size_t lines = file->coverage ? file->coverage->source_size / BYTES_PER_LINE : 0;
        VECTOR_PUSH(
            &job->tasks,
            (FileTask){i, lines + 3 * records->lines.count + records->branches.count, NULL});
        if (records->functions.count > 0)
            VECTOR_PUSH(&job->tasks,
                        (FileTask){i, LINES_PER_FUNCTION * records->functions.count, index});
    }
    VECTOR_SORT(&job->tasks, compare_tasks);
}

static void free_listing(PageWriter *writer) {
    buffer_free(&writer->code);
    source_free(&writer->source);
    highlighter_free(&writer->highlighter);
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
    if (!added->fill)
        return page_write(writer, &head, added->values, error);
    Value *values = value_new_object(&writer->arena);
    added->fill(added->context, values);
    return page_write(writer, &head, values, error);
}

/* The late fills share the site's arena, so they are one task: the first. Then come the streamed
 * pages, and the files. */
static bool write_file_task(void *context, size_t index, unsigned worker, Error *error) {
    WriteJob *job = context;
    if (index == 0) {
        VECTOR_EACH (const LateFill, late, &job->site->late_fills)
            late->fill(late->context);
        return true;
    }
    PageWriter *writer = &job->page_writers[worker];
    arena_reset(&writer->arena);
    if (--index < job->site->pages.count) {
        const AddedPage *added = &job->site->pages.items[index];
        return !added->fill || write_added_page(writer, added, error);
    }
    const FileTask *task = &job->tasks.items[index - job->site->pages.count];
    SiteFile *file = job->site->files.items[task->file];
    const StandardPages *pages = job->site->options.pages;
    bool ok = task->index ? pages->write_functions(writer, file, task->index, error)
                          : pages->write_source(writer, file, error);
    if (writer->source.bytes.size > MAX_KEPT_SOURCE_BYTES)
        free_listing(writer);
    return ok;
}

/* The end of the parts that have the name of the first. */
static size_t end_of_script(const Site *site, size_t first) {
    size_t end = first + 1;
    while (end < site->data.count &&
           strcmp(site->data.items[end].name, site->data.items[first].name) == 0)
        end++;
    return end;
}

/* Pages opened from a disk may load a script, but no other kind of file. This one sets a variable
 * to one string, which it writes a part at a time. */
static bool write_script(PageWriter *writer, const ScriptData *parts, size_t count, Error *error) {
    StagedFile file;
    if (!staged_file_open(&file, writer->output->staging,
                          arena_format(&writer->arena, "%s.js", parts->name), error))
        return false;
    bool ok =
        staged_file_write(&file,
                          strcmp(parts->name, SEARCH_INDEX) == 0
                              ? STR("covlapSearchIndex = \"")
                              : arena_format(&writer->arena, "covlapData_%s = \"", parts->name),
                          error);
    for (const ScriptData *part = parts; ok && part < parts + count; part++) {
        writer->page.size = 0;
        escape_script(&writer->page, buffer_str(part->text));
        ok = staged_file_write(&file, buffer_str(&writer->page), error);
    }
    return staged_file_close(&file, ok && staged_file_write(&file, STR("\"\n"), error), error);
}

static bool write_scripts(PageWriter *writer, Error *error) {
    const Site *site = writer->site;
    bool ok = true;
    for (size_t first = 0, end; ok && first < site->data.count; first = end) {
        end = end_of_script(site, first);
        ok = write_script(writer, &site->data.items[first], end - first, error);
    }
    return ok;
}

/* The scripts, the added pages, the folders, and then the list of all files. */
static bool write_other_task(void *context, size_t index, unsigned worker, Error *error) {
    WriteJob *job = context;
    const Site *site = job->site;
    PageWriter *writer = &job->page_writers[worker];
    arena_reset(&writer->arena);
    if (index-- == 0)
        return !job->output.staging || write_scripts(writer, error);
    if (index < site->pages.count)
        return site->pages.items[index].fill ||
               write_added_page(writer, &site->pages.items[index], error);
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
    if (!parallel_for(workers, "Writing pages", 1 + site->pages.count + job->tasks.count,
                      write_file_task, job, error))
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

static void set_scripts(const Site *site, Value *values, Buffer *text) {
    Value *list = value_set_list(values, "data");
    for (size_t first = 0, end; first < site->data.count; first = end) {
        text->size = 0;
        end = end_of_script(site, first);
        for (size_t i = first; i < end; i++)
            buffer_add(text, buffer_str(site->data.items[i].text));
        const char *name = site->data.items[first].name;
        if (strcmp(name, SEARCH_INDEX) == 0) {
            value_set_text(values, "search_index", buffer_str(text));
            continue;
        }
        Value *item = value_add_object(list);
        value_set_text(item, "name", str_from(name));
        value_set_text(item, "text", buffer_str(text));
    }
}

static bool write_output(void *output, Str text, Error *error) {
    return output_write(output, text, error);
}

static bool write_bundle(WriteJob *job, Error *error) {
    Site *site = job->site;
    PageWriter *writer = &job->page_writers[0];
    Value *values = site_object(site);
    value_set(values, "site", job->output.site_values);
    value_set_text(values, "style", buffer_str(&site->theme.style));
    value_set_text(values, "script", buffer_str(&site->theme.script));
    set_scripts(site, values, &writer->text);
    value_set_structs(values, "pages", bundle_pages(job->output.bundle, STR(FRONT_PAGE)));
    Output *output = output_open(site->options.output, error);
    if (!output)
        return false;
    Rendering rendering = {"single-file.html", values, .drain = write_output, .context = output};
    writer->page.size = 0;
    bool ok = template_render(writer->renderer, rendering, &writer->page, error) &&
              output_write(output, buffer_str(&writer->page), error);
    return output_close(output, ok, error);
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
    free_listing(writer);
}

bool site_write(Site *site, Error *error) {
    unsigned jobs = site->options.workers.jobs;
    WriteJob job = {.site = site,
                    .output = {.site = site, .site_values = describe_site(site)},
                    .page_writers = ARENA_NEW(&site->arena, PageWriter, jobs)};
    list_tabs(&job.output);
    list_file_tasks(&job);
    finish_search_index(site);
    for (unsigned i = 0; i < jobs; i++)
        job.page_writers[i] =
            (PageWriter){&job.output, site, .renderer = renderer_new(site->theme.templates)};
    bool ok =
        site->options.single_file ? write_single_file(&job, error) : write_folder(&job, error);
    for (unsigned i = 0; i < jobs; i++)
        free_page_writer(&job.page_writers[i]);
    VECTOR_FREE(&job.tasks);
    VECTOR_FREE(&job.output.tabs);
    return ok;
}
