/* Headers without code of their own are in no coverage, but they declare classes and macros. */
#include "analyze/causes/links.h"
#include "base/path.h"

typedef struct {
    Str folder, name;
    const Name *path; /* NULL if there is none */
} Include;

typedef struct {
    SourceText source;
    FileTokens tokens;
} Reader;

typedef struct {
    SourceProvider sources;
    bool assignments;
    Map known, asked;
    VECTOR(Include) includes;
    Unit *unread;
    Reader *readers;
} Search;

static bool find_header(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker, (void)error;
    Search *search = context;
    Include *include = &search->includes.items[index];
    include->path =
        search->sources.find_header(search->sources.context, include->folder, include->name);
    return true;
}

static bool outline_header(void *context, size_t index, unsigned worker, Error *error) {
    (void)error;
    Search *search = context;
    Reader *reader = &search->readers[worker];
    Unit *unit = &search->unread[index];
    search->sources.load(search->sources.context, unit->path, &reader->source);
    file_tokens_read(&reader->tokens, &reader->source, name_str(unit->path));
    const Records none = {0};
    outline_read(&unit->outline, &reader->tokens,
                 (OutlineRequest){&none, .assignments = search->assignments});
    return true;
}

static void list_includes(Search *search, const Unit *unit) {
    Str folder = path_folder(name_str(unit->path));
    for (Str name, rest = buffer_str(&unit->outline.includes); str_next_line(&rest, &name);) {
        size_t next = search->asked.count;
        if (str_find_byte(name, '.') != STR_NOT_FOUND &&
            map_index(&search->asked, str_hash(folder) * 3 + str_hash(name), next) == next)
            VECTOR_PUSH(&search->includes, (Include){.folder = folder, .name = name});
    }
}

void project_add_headers(Project *project, SourceProvider sources, Workers workers) {
    Units *units = &project->units;
    Search search = {sources, project->has_assignments,
                     .readers = allocate_zeroed(workers.jobs, sizeof(Reader))};
    VECTOR_EACH (const Unit, unit, units)
        map_set(&search.known, name_key(unit->path), 0);
    for (size_t done = 0; done < units->count;) {
        search.includes.count = 0;
        while (done < units->count)
            list_includes(&search, &units->items[done++]);
        Error never;
        parallel_for(workers, NULL, search.includes.count, find_header, &search, &never);
        VECTOR_EACH (const Include, include, &search.includes)
            if (include->path &&
                map_index(&search.known, name_key(include->path), units->count) == units->count)
                VECTOR_PUSH(units, (Unit){.path = include->path});
        search.unread = units->items + done;
        parallel_for(workers, NULL, units->count - done, outline_header, &search, &never);
    }
    for (Reader *reader = search.readers; reader < search.readers + workers.jobs; reader++) {
        source_free(&reader->source);
        file_tokens_free(&reader->tokens);
    }
    free(search.readers);
    map_free(&search.known);
    map_free(&search.asked);
    VECTOR_FREE(&search.includes);
}
