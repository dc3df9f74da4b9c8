/* The front page, the page of each folder, and the list of all files. */
#include "base/number.h"
#include "base/path.h"
#include "emit/site/scribe.h"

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
    Scribe *scribe;
    Str page_url;
    unsigned metrics;
    Entry *entries;
    size_t count;
} Listing;

static Listing start_listing(Scribe *scribe, Str page_url, size_t most_entries) {
    return (Listing){scribe, page_url, metrics_found(&scribe->site->totals) | 1U << METRIC_LINES,
                     ARENA_NEW(&scribe->arena, Entry, most_entries), 0};
}

static void list_file(Listing *listing, const SiteFile *file, size_t known_prefix) {
    Scribe *scribe = listing->scribe;
    Str shown = str_drop(file->name, known_prefix), base = path_base_name(shown);
    Str url = site_file_url(scribe->site, &scribe->arena, file, 0);
    listing->entries[listing->count++] =
        (Entry){.folder = str_take(shown, shown.size - base.size),
                .name = base,
                .url = scribe_link(scribe, listing->page_url, url),
                .rates = scribe_rates(scribe, &file->totals, listing->metrics),
                .lines = file->totals.of[METRIC_LINES]};
}

/* With few pages, a folder that holds no file with one gets none either. */
static bool has_page(const Site *site, const Folder *folder) {
    for (size_t i = 0; i < folder->file_count; i++)
        if (site->by_name.items[folder->first_file + i]->url.size > 0)
            return true;
    return !folder->parent;
}

static void list_folder(Listing *listing, const Folder *folder) {
    Scribe *scribe = listing->scribe;
    Str url = has_page(scribe->site, folder) ? folder->url : STR("");
    listing->entries[listing->count++] =
        (Entry){.name = folder->label,
                .url = scribe_link(scribe, listing->page_url, url),
                .is_folder = true,
                .file_count = folder->file_count,
                .rates = scribe_rates(scribe, &folder->totals, listing->metrics),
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

static const Value *finish_listing(const Listing *listing, size_t most) {
    qsort(listing->entries, listing->count, sizeof(Entry), compare_entries);
    Scribe *scribe = listing->scribe;
    Value *values = value_new_object(&scribe->arena);
    value_set_structs(values, "entries",
                      (Structs){&entry_shape, listing->entries, LESSER(listing->count, most)});
    value_set_structs(values, "columns",
                      scribe_rates(scribe, &scribe->site->totals, listing->metrics));
    value_set_flag(values, "filtered", LESSER(listing->count, most) > MAX_FILES_INLINE / 2);
    return values;
}

static const Value *list_contents(Scribe *scribe, const Folder *folder) {
    Listing listing = start_listing(scribe, folder->url, 2 * folder->file_count);
    for (const Folder *child = folder->first_child; child; child = child->next_sibling)
        list_folder(&listing, child);
    for (size_t i = 0; i < folder->file_count; i++) {
        const SiteFile *file = scribe->site->by_name.items[folder->first_file + i];
        if (file->folder == folder || folder->file_count <= MAX_FILES_INLINE)
            list_file(&listing, file, folder->name.size);
    }
    return finish_listing(&listing, SIZE_MAX);
}

/* NULL if the top folder holds none. */
static const Value *list_top_folders(Scribe *scribe, size_t most) {
    const Folder *top = scribe->site->folders.items[0];
    Listing listing = start_listing(scribe, STR(FILES_PAGE), top->file_count);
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

static const Value *list_worst_files(Scribe *scribe, Str page_url, size_t most, bool lines_only) {
    const Site *site = scribe->site;
    SiteFile **files = duplicate(site->by_name.items, site->by_name.count, sizeof *files);
    qsort(files, site->by_name.count, sizeof *files, compare_missed_lines);
    Listing listing = start_listing(scribe, page_url, most);
    if (lines_only)
        listing.metrics = 1U << METRIC_LINES;
    for (size_t i = 0; i < most && i < site->by_name.count; i++)

        list_file(&listing, files[i], site->folders.items[0]->name.size);
    free(files);
    return finish_listing(&listing, most);
}

bool site_has_files_page(const Site *site) {
    return site->folders.count > 0;
}

bool write_files_page(Scribe *scribe, Error *error) {
    const Site *site = scribe->site;
    PageHead head = {STR(FILES_PAGE), "files.html", STR("All files"), .tab = FILES_PAGE};
    Value *values = value_new_object(&scribe->arena);
    size_t shown = LESSER(site->by_name.count, (size_t)MAX_FILES_LISTED);
    value_set(values, "contents", list_worst_files(scribe, head.url, shown, false));
    value_set(values, "folders", list_top_folders(scribe, SIZE_MAX));
    value_set_flag(values, "cut", shown < site->by_name.count);
    value_set_count(values, "shown_rows", shown);
    value_set_count(values, "all_rows", site->by_name.count);
    return scribe_write_page(scribe, &head, values, error);
}

static bool set_cards(Scribe *scribe, Value *values, Error *error) {
    Value *outer = value_new_object(&scribe->arena);
    value_set(outer, "site", scribe->edition->site_values);
    Value *cards = value_set_list(values, "cards");
    VECTOR_EACH (const Card, card, &scribe->site->cards) {
        scribe->page.size = 0;
        Rendering rendering = {.template = card->template, .values = card->values, .outer = outer};
        if (!template_render(scribe->renderer, rendering, &scribe->page, error))
            return false;
        value_add(cards, value_new_text(&scribe->arena, buffer_str(&scribe->page)));
    }
    return true;
}

static bool write_front_page(Scribe *scribe, const Folder *folder, Error *error) {
    PageHead head = {STR(FRONT_PAGE), "front.html", .tab = FRONT_PAGE};
    Value *values = value_new_object(&scribe->arena);
    if (folder) {
        value_set_text(values, "top_folder", folder->name);
        value_set(values, "contents", list_contents(scribe, folder));
        value_set(values, "worst_files", list_worst_files(scribe, head.url, WORST_FILES, true));
        value_set(values, "folders", list_top_folders(scribe, MAX_FOLDER_LINKS));
        value_set_count(values, "file_count", folder->file_count);
    }
    return set_cards(scribe, values, error) && scribe_write_page(scribe, &head, values, error);
}

bool write_folder_page(Scribe *scribe, const Folder *folder, Error *error) {
    if (!folder || !folder->parent)
        return write_front_page(scribe, folder, error);
    if (!has_page(scribe->site, folder))
        return true;
    PageHead head = {.url = folder->url,
                     .template = "folder.html",
                     .heading = folder->label,
                     .tab = FILES_PAGE,
                     .totals = &folder->totals,
                     .folder = folder->parent};
    Value *values = value_new_object(&scribe->arena);
    value_set(values, "contents", list_contents(scribe, folder));
    return scribe_write_page(scribe, &head, values, error);
}
