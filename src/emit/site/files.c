/* The source files that a site knows, and their URLs. */
#include <inttypes.h>

#include "base/escape.h"
#include "base/path.h"
#include "emit/site/staging.h"
#include "emit/site/state.h"

enum { MAX_STEM_BYTES = 60 };

/* A page's name shows whose it is, but only the hash tells pages apart: so no path leaves the
 * folder, takes another page's place or grows too long, and a URL is the same in every run. */
Str site_claim_url(Site *site, Str name) {
    uint32_t hash = (uint32_t)str_hash(name);
    while (map_get(&site->page_hashes, hash) != MAP_ABSENT)
        hash++;
    map_set(&site->page_hashes, hash, 0);

    str_strip_suffix(&name, STR("/"));
    Str base = str_take(path_base_name(name), MAX_STEM_BYTES);
    char stem[MAX_STEM_BYTES];
    int size = 0;
    for (size_t i = 0; i < base.size; i++) {
        char c = base.data[i];
        bool punctuation = c == '.' || c == '_' || c == '-';
        /* Some hosts do not serve names that start with a dot or an underscore. */
        if (staging_allows_byte(c) && (size > 0 || !punctuation))
            stem[size++] = c;
    }
    return arena_format(&site->arena, PAGES_FOLDER "/%.*s%s%08" PRIx32 ".html", size, stem,
                        size > 0 ? "-" : "", hash);
}

Str site_companion_url(Arena *arena, const SiteFile *file, const char *role) {
    Str stem = file->url;
    str_strip_suffix(&stem, STR(".html"));
    return arena_format(arena, "%.*s.%s.html", STR_SHOWN(stem), role);
}

static SiteFile *add_file(Site *site, const Name *path, Str name, bool paged) {
    SiteFile *file = ARENA_NEW(&site->arena, SiteFile, 1);
    file->path = path;
    file->name = name;
    if (paged)
        file->url = site_claim_url(site, name);
    map_set(&site->file_by_path, name_key(path), site->files.count);
    map_index(&site->file_by_name_hash, str_hash(name), site->files.count);
    VECTOR_PUSH(&site->files, file);
    return file;
}

static bool count_file(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const Site *site = context;
    SiteFile *file = site->files.items[index];
    file->totals = totals_of_records(&file->coverage->records, site->options.fold_instances);
    return true;
}

void site_index_files(Site *site) {
    const SiteOptions *options = &site->options;
    for (size_t i = 0; options->dataset && i < options->dataset->coverage.files.count; i++) {
        const FileCoverage *coverage = &options->dataset->coverage.files.items[i];
        SiteFile *file =
            add_file(site, coverage->path, coverage->name, !options->paged || options->paged[i]);
        file->coverage = coverage;
    }
    Error never;
    parallel_for(options->workers, NULL, site->files.count, count_file, site, &never);
    for (size_t i = 0; i < site->files.count; i++)
        totals_add(&site->totals, &site->files.items[i]->totals);
}

Totals site_totals(const Site *site) {
    return site->totals;
}

void site_free_files(Site *site) {
    for (size_t i = 0; i < site->files.count; i++) {
        VECTOR_FREE(&site->files.items[i]->marks);
        VECTOR_FREE(&site->files.items[i]->shares);
        VECTOR_FREE(&site->files.items[i]->causes);
    }
    VECTOR_FREE(&site->files);
    map_free(&site->file_by_path);
    map_free(&site->file_by_name_hash);
    map_free(&site->page_hashes);
}

SiteFile *site_find_file(const Site *site, const Name *path) {
    if (!path)
        return NULL;
    size_t index = map_get(&site->file_by_path, name_key(path));
    if (index == MAP_ABSENT && site->options.dataset) {
        const FileCoverage *coverage = coverage_find(&site->options.dataset->coverage, path);
        index = coverage ? map_get(&site->file_by_path, name_key(coverage->path)) : MAP_ABSENT;
    }
    return index == MAP_ABSENT ? NULL : site->files.items[index];
}

static Str shown_name(const Site *site, const Name *path) {
    Str name;
    return path_is_within(name_str(path), site->options.root, &name) ? name : name_str(path);
}

void site_add_source(Site *site, const Name *path) {
    if (!path || site_find_file(site, path))
        return;
    const SiteOptions *options = &site->options;
    SourceText source = {0};
    bool paged = !options->paged && !options->no_source && options->sources.load &&
                 options->sources.load(options->sources.context, path, &source);
    source_free(&source);
    add_file(site, path, shown_name(site, path), paged);
}

static void fill_pattern(Buffer *url, Str pattern, Str name, uint32_t line) {
    while (pattern.size > 0) {
        if (str_strip_prefix(&pattern, STR("{path}"))) {
            escape_url(url, name);
        } else if (str_strip_prefix(&pattern, STR("{line}"))) {
            buffer_add_u64(url, line ? line : 1);
        } else if (line == 0 && pattern.data[0] == '#' && !str_contains(pattern, STR("{path}"))) {
            return;
        } else {
            buffer_add_byte(url, pattern.data[0]);
            pattern = str_drop(pattern, 1);
        }
    }
}

Str site_forge_url(const Site *site, Arena *arena, Str name, uint32_t line) {
    Str pattern = str_from(site->options.source_url);
    if (pattern.size == 0 || name.size == 0 || path_is_absolute(name) ||
        str_starts_with(name, STR("../")))
        return STR("");
    Buffer url = {0};
    if (!str_contains(pattern, STR("{path}"))) {
        str_strip_suffix(&pattern, STR("/"));
        buffer_add(&url, pattern);
        pattern = STR("/{path}#L{line}");
    }
    fill_pattern(&url, pattern, name, line);
    Str kept = arena_copy(arena, buffer_str(&url));
    buffer_free(&url);
    return kept;
}

Str site_file_url(const Site *site, Arena *arena, const SiteFile *file, uint32_t line) {
    if (file->url.size == 0)
        return site_forge_url(site, arena, file->name, line);
    char fragment[2 + U64_DIGITS] = "#L";
    return line == 0
               ? file->url
               : arena_join(arena, file->url, str_between(fragment, put_u64(fragment + 2, line)));
}

Str site_source_url_in(const Site *site, Arena *arena, const Name *path, uint32_t line) {
    const SiteFile *file = site_find_file(site, path);
    if (file)
        return site_file_url(site, arena, file, line);
    return path ? site_forge_url(site, arena, shown_name(site, path), line) : STR("");
}

Str site_source_url(Site *site, const Name *path, uint32_t line) {
    return site_source_url_in(site, &site->arena, path, line);
}

Str site_named_url(Site *site, Str name, uint32_t line) {
    size_t index = map_get(&site->file_by_name_hash, str_hash(name));
    if (index == MAP_ABSENT || !str_equal(site->files.items[index]->name, name))
        return STR("");
    return site_file_url(site, &site->arena, site->files.items[index], line);
}

void site_set_line_range(Site *site, Value *values, const Name *path, LineRange lines) {
    value_set_text(values, "url", site_source_url(site, path, lines.first));
    value_set_number(values, "first", lines.first);
    if (lines.last > lines.first)
        value_set_number(values, "last", lines.last);
}
