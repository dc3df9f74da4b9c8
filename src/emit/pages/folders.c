/* The front page, the page of each folder, and the list of all files. */
#include "base/number.h"
#include "base/path.h"
#include "emit/pages/standard.h"

enum {
    MAX_FILES_INLINE = 30, /* a folder with no more than this also lists those of its folders */
    MAX_FILES_LISTED = 5000,
    WORST_FILES = 6,
    MAX_FOLDER_LINKS = 8,
};

typedef struct {
    Str folder, name, url;
    bool is_folder;
    uint64_t file_count;
    Structs rates;
    Tally lines;
} Entry;

static const Field entry_fields[] = {
    FIELD(Entry, folder, FIELD_TEXT),      FIELD(Entry, name, FIELD_TEXT),
    FIELD(Entry, url, FIELD_TEXT),         FIELD(Entry, is_folder, FIELD_FLAG),
    FIELD(Entry, file_count, FIELD_COUNT), FIELD(Entry, rates, FIELD_STRUCTS),
};
static const Shape entry_shape = SHAPE(Entry, entry_fields);

typedef struct {
    PageWriter *writer;
    Str page_url;
    unsigned metrics;
    Entry *entries;
    size_t count;
} FolderListing;

static FolderListing start_listing(PageWriter *writer, Str page_url, size_t max_entries) {
    return (FolderListing){writer, page_url,
                           metrics_found(&writer->site->totals) | 1U << METRIC_LINES,
                           ARENA_NEW(&writer->arena, Entry, max_entries), 0};
}

static void list_file(FolderListing *listing, const SiteFile *file, size_t known_prefix) {
    PageWriter *writer = listing->writer;
    Str shown = str_drop(file->name, known_prefix), base = path_base_name(shown);
    Str url = site_file_url(writer->site, &writer->arena, file, 0);
    listing->entries[listing->count++] =
        (Entry){.folder = str_take(shown, shown.size - base.size),
                .name = base,
                .url = page_link(writer, listing->page_url, url),
                .rates = page_rates(writer, &file->totals, listing->metrics),
                .lines = file->totals.of[METRIC_LINES]};
}

static void list_folder(FolderListing *listing, const Folder *folder) {
    PageWriter *writer = listing->writer;
    Str url = site_folder_has_page(writer->site, folder) ? folder->url : STR("");
    listing->entries[listing->count++] =
        (Entry){.name = folder->label,
                .url = page_link(writer, listing->page_url, url),
                .is_folder = true,
                .file_count = folder->file_count,
                .rates = page_rates(writer, &folder->totals, listing->metrics),
                .lines = folder->totals.of[METRIC_LINES]};
}

/* The worst come first, for readers who cannot sort. */
static int compare_entries(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    int order = ORDER_OF(b->is_folder, a->is_folder);
    order = order ? order : ORDER_OF(b->lines.found - b->lines.hit, a->lines.found - a->lines.hit);
    order = order ? order : str_compare(a->folder, b->folder);
    return order ? order : str_compare(a->name, b->name);
}

static const Value *finish_listing(const FolderListing *listing, size_t most) {
    qsort(listing->entries, listing->count, sizeof(Entry), compare_entries);
    PageWriter *writer = listing->writer;
    Value *values = value_new_object(&writer->arena);
    value_set_structs(values, "entries",
                      (Structs){&entry_shape, listing->entries, LESSER(listing->count, most)});
    value_set_structs(values, "columns",
                      page_rates(writer, &writer->site->totals, listing->metrics));
    value_set_flag(values, "filtered", LESSER(listing->count, most) > MAX_FILES_INLINE / 2);
    return values;
}

static const Value *list_contents(PageWriter *writer, const Folder *folder) {
    FolderListing listing = start_listing(writer, folder->url, 2 * folder->file_count);
    for (const Folder *child = folder->first_child; child; child = child->next_sibling)
        list_folder(&listing, child);
    for (size_t i = 0; i < folder->file_count; i++) {
        const SiteFile *file = writer->site->by_name.items[folder->first_file + i];
        if (file->folder == folder || folder->file_count <= MAX_FILES_INLINE)
            list_file(&listing, file, folder->name.size);
    }
    return finish_listing(&listing, SIZE_MAX);
}

/* NULL if the top folder holds none. */
static const Value *list_top_folders(PageWriter *writer, size_t most) {
    const Folder *top = writer->site->folders.items[0];
    FolderListing listing = start_listing(writer, STR(FILES_PAGE), top->file_count);
    for (const Folder *child = top->first_child; child; child = child->next_sibling)
        list_folder(&listing, child);
    return listing.count > 0 ? finish_listing(&listing, most) : NULL;
}

static uint64_t missed_lines(const SiteFile *file) {
    return file->totals.of[METRIC_LINES].found - file->totals.of[METRIC_LINES].hit;
}

static int compare_missed_lines(const void *a, const void *b) {
    const SiteFile *left = *(const SiteFile *const *)a, *right = *(const SiteFile *const *)b;
    int order = ORDER_OF(missed_lines(right), missed_lines(left));
    return order ? order : name_compare(left->path, right->path);
}

static const Value *list_worst_files(PageWriter *writer, Str page_url, size_t most,
                                     bool lines_only) {
    const Site *site = writer->site;
    SiteFile **files = duplicate(site->by_name.items, site->by_name.count, sizeof *files);
    qsort(files, site->by_name.count, sizeof *files, compare_missed_lines);
    FolderListing listing = start_listing(writer, page_url, most);
    if (lines_only)
        listing.metrics = 1U << METRIC_LINES;
    for (size_t i = 0; i < most && i < site->by_name.count; i++)

        list_file(&listing, files[i], site->folders.items[0]->name.size);
    free(files);
    return finish_listing(&listing, most);
}

bool write_files_page(PageWriter *writer, Error *error) {
    const Site *site = writer->site;
    PageHead head = {STR(FILES_PAGE), "files.html", STR("All files"), .tab = FILES_PAGE};
    Value *values = value_new_object(&writer->arena);
    size_t shown = LESSER(site->by_name.count, (size_t)MAX_FILES_LISTED);
    value_set(values, "contents", list_worst_files(writer, head.url, shown, false));
    value_set(values, "folders", list_top_folders(writer, SIZE_MAX));
    value_set_flag(values, "cut", shown < site->by_name.count);
    value_set_count(values, "shown_rows", shown);
    value_set_count(values, "all_rows", site->by_name.count);
    return page_write(writer, &head, values, error);
}

static bool set_cards(PageWriter *writer, Value *values, Error *error) {
    Value *outer = value_new_object(&writer->arena);
    value_set(outer, "site", writer->output->site_values);
    Value *cards = value_set_list(values, "cards");
    VECTOR_EACH (const Card, card, &writer->site->cards) {
        writer->page.size = 0;
        Rendering rendering = {.template = card->template, .values = card->values, .outer = outer};
        if (!template_render(writer->renderer, rendering, &writer->page, error))
            return false;
        value_add(cards, value_new_text(&writer->arena, buffer_str(&writer->page)));
    }
    return true;
}

static bool write_front_page(PageWriter *writer, const Folder *folder, Error *error) {
    PageHead head = {STR(FRONT_PAGE), "front.html", .tab = FRONT_PAGE};
    Value *values = value_new_object(&writer->arena);
    if (folder) {
        value_set_text(values, "top_folder", folder->name);
        value_set(values, "contents", list_contents(writer, folder));
        value_set(values, "worst_files", list_worst_files(writer, head.url, WORST_FILES, true));
        value_set(values, "folders", list_top_folders(writer, MAX_FOLDER_LINKS));
        value_set_count(values, "file_count", folder->file_count);
    }
    return set_cards(writer, values, error) && page_write(writer, &head, values, error);
}

bool write_folder_page(PageWriter *writer, const Folder *folder, Error *error) {
    if (!folder || !folder->parent)
        return write_front_page(writer, folder, error);
    if (!site_folder_has_page(writer->site, folder))
        return true;
    PageHead head = {.url = folder->url,
                     .template = "folder.html",
                     .heading = folder->label,
                     .tab = FILES_PAGE,
                     .totals = &folder->totals,
                     .folder = folder->parent};
    Value *values = value_new_object(&writer->arena);
    value_set(values, "contents", list_contents(writer, folder));
    return page_write(writer, &head, values, error);
}
