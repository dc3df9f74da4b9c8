/* The compiler's include path is not recorded, so a header is looked for where projects keep them:
 * beside the file, in the folders above it, and in their `include` folders. */
#include "analyze/causes/links.h"
#include "base/path.h"

enum { MAX_FOLDERS_UP = 3 };

typedef struct {
    Str folder, name;
    Unit found; /* without a path if there is none, or it is known already */
} Wanted;

typedef struct {
    SourceText source;
    FileTokens tokens;
    Buffer path, folder;
} Reader;

typedef struct {
    SourceProvider sources;
    NamePool *names;
    Map known, asked;
    VECTOR(Wanted) wanted;
    Reader *readers;
} Search;

/* Whether the search ends there. */
static bool try_folder(Search *search, Reader *reader, Wanted *wanted, Str folder) {
    const Name *path =
        name_intern(search->names, path_normalise(&reader->path, folder, wanted->name));
    if (map_get(&search->known, name_key(path)) != MAP_ABSENT || is_system_header(name_str(path)))
        return true;
    if (!search->sources.load(search->sources.context, path, &reader->source))
        return false;
    wanted->found.path = path;
    file_tokens_read(&reader->tokens, &reader->source, name_str(path));
    outline_read(&wanted->found.outline, &reader->tokens, &(Records){0});
    return true;
}

static bool find_header(void *context, size_t index, unsigned worker, Error *error) {
    (void)error;
    Search *search = context;
    Reader *reader = &search->readers[worker];
    Wanted *wanted = &search->wanted.items[index];
    Str folder = wanted->folder;
    for (int up = 0; up <= MAX_FOLDERS_UP && folder.size > 1; up++, folder = path_folder(folder))
        if (try_folder(search, reader, wanted, folder) ||
            try_folder(search, reader, wanted,
                       path_normalise(&reader->folder, folder, STR("include"))))
            break;
    return true;
}

static void list_wanted(Search *search, const Unit *unit) {
    Str folder = path_folder(name_str(unit->path));
    if (is_system_header(name_str(unit->path)))
        return;
    for (Str name, rest = buffer_str(&unit->outline.includes); str_next_line(&rest, &name);) {
        size_t next = search->asked.count;
        if (str_find_byte(name, '.') != STR_NOT_FOUND &&
            map_index(&search->asked, str_hash(folder) * 3 + str_hash(name), next) == next)
            VECTOR_PUSH(&search->wanted, (Wanted){.folder = folder, .name = name});
    }
}

void units_add_headers(Units *units, SourceProvider sources, NamePool *names, Workers workers) {
    Search search = {sources, names, .readers = allocate_zeroed(workers.jobs, sizeof(Reader))};
    VECTOR_EACH (const Unit, unit, units)
        map_set(&search.known, name_key(unit->path), 0);
    for (size_t done = 0; done < units->count;) {
        search.wanted.count = 0;
        while (done < units->count)
            list_wanted(&search, &units->items[done++]);
        Error never;
        parallel_for(workers, NULL, search.wanted.count, find_header, &search, &never);
        VECTOR_EACH (Wanted, wanted, &search.wanted) {
            const Name *path = wanted->found.path;
            if (path && map_index(&search.known, name_key(path), units->count) == units->count)
                VECTOR_PUSH(units, wanted->found);
            else
                outline_free(&wanted->found.outline);
        }
    }
    for (Reader *reader = search.readers; reader < search.readers + workers.jobs; reader++) {
        source_free(&reader->source);
        file_tokens_free(&reader->tokens);
        buffer_free(&reader->path);
        buffer_free(&reader->folder);
    }
    free(search.readers);
    map_free(&search.known);
    map_free(&search.asked);
    VECTOR_FREE(&search.wanted);
}
