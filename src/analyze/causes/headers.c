/* Headers without code of their own are in no coverage, but they declare classes and macros. */
#include "analyze/causes/steps.h"
#include "base/path.h"

typedef struct {
    Str folder, name;
    const Name *path; /* NULL if there is none */
} Include;

typedef struct {
    SourceText source;
    FileTokens tokens;
} Scratch;

typedef struct {
    const GapSearch *gaps;
    bool assignments;
    Map known; /* the units' paths, and the includes that were looked for */
    VECTOR(Include) includes;
    Unit *unread;
    Scratch *scratch; /* for each worker */
} Search;

static bool find_header(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker, (void)error;
    Search *search = context;
    Include *include = &search->includes.items[index];
    include->path = search->gaps->sources.find_header(search->gaps->sources.context,
                                                      include->folder, include->name);
    return true;
}

static bool outline_header(void *context, size_t index, unsigned worker, Error *error) {
    (void)error;
    Search *search = context;
    Unit *unit = &search->unread[index];
    unit->name = name_str(unit->path);
    path_is_within(unit->name, search->gaps->root, &unit->name);
    Scratch *scratch = &search->scratch[worker];
    search->gaps->sources.load(search->gaps->sources.context, unit->path, &scratch->source);
    file_tokens_read(&scratch->tokens, &scratch->source, name_str(unit->path));
    const Records none = {0};
    outline_read(&unit->outline, &scratch->tokens,
                 (OutlineRequest){&none, .assignments = search->assignments});
    return true;
}

static void list_includes(Search *search, const Unit *unit) {
    Str folder = path_folder(name_str(unit->path));
    for (Str name, rest = buffer_str(&unit->outline.includes); str_next_line(&rest, &name);)
        if (str_find_byte(name, '.') != STR_NOT_FOUND &&
            (*map_at(&search->known, map_key(str_hash(folder), str_hash(name))))++ == 0)
            VECTOR_PUSH(&search->includes, (Include){.folder = folder, .name = name});
}

void project_add_headers(Project *project, const GapSearch *gaps) {
    Search search = {gaps, .assignments = project->for_explaining,
                     .scratch = allocate_zeroed(gaps->workers.jobs, sizeof(Scratch))};
    VECTOR_EACH (const Unit, unit, &project->units)
        map_set(&search.known, name_key(unit->path), 1);
    for (size_t done = 0; done < project->units.count; search.includes.count = 0) {
        while (done < project->units.count)
            list_includes(&search, &project->units.items[done++]);
        parallel_for(gaps->workers, NULL, search.includes.count, find_header, &search, &(Error){0});
        VECTOR_EACH (const Include, include, &search.includes)
            if (include->path && (*map_at(&search.known, name_key(include->path)))++ == 0)
                VECTOR_PUSH(&project->units, (Unit){.path = include->path});
        search.unread = project->units.items + done;
        parallel_for(gaps->workers, NULL, project->units.count - done, outline_header, &search,
                     &(Error){0});
    }
    for (unsigned i = 0; i < gaps->workers.jobs; i++) {
        source_free(&search.scratch[i].source);
        file_tokens_free(&search.scratch[i].tokens);
    }
    free(search.scratch);
    map_free(&search.known);
    VECTOR_FREE(&search.includes);
}
