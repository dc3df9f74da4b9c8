/* The files under a folder that hold LLVM's coverage mapping. Object files and static libraries
 * matter only for code that nothing linked, which would otherwise be missing from the totals. */
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "read/discover.h"
#include "read/llvm/program.h"

typedef struct {
    NamePool *names;
    FoundPrograms *programs, objects, archives;
} Search;

/* Debian installs libraries without the right to run them. Of Rust's object files, Cargo keeps
 * those of every earlier build. */
static void visit_file(void *context, Str path) {
    Search *search = context;
    Str name = path_base_name(path);
    FoundPrograms *list = NULL;
    if (str_ends_with(name, STR(".o")))
        list = str_contains(path, STR("/incremental/")) || str_ends_with(name, STR(".rcgu.o"))
                   ? NULL
                   : &search->objects;
    else if (str_ends_with(name, STR(".a")))
        list = &search->archives;
    else if (!str_ends_with(name, STR(".debug")) &&
             (str_contains(name, STR(".so")) || str_find_byte(name, '.') == STR_NOT_FOUND ||
              access(path.data, X_OK) == 0) &&
             llvm_program_probe(path.data, false) != MAPPING_NONE)
        list = search->programs;
    if (list && !is_build_probe(path))
        VECTOR_PUSH(list, (FoundProgram){name_intern(search->names, path), false});
}

static int compare_paths(const void *a, const void *b) {
    return name_compare(((const FoundProgram *)a)->path, ((const FoundProgram *)b)->path);
}

static void add_unlinked(FoundPrograms *candidates, Map *units, FoundPrograms *programs) {
    VECTOR_SORT(candidates, compare_paths);
    VECTOR_EACH (const FoundProgram, candidate, candidates)
        if (llvm_program_note_units(candidate->path->text, units))
            VECTOR_PUSH(programs, *candidate);
}

bool discover_programs(const char *folder, NamePool *names, FoundPrograms *programs, Error *error) {
    Search search = {.names = names, .programs = programs};
    size_t before = programs->count;
    bool ok = folder_walk(folder, &(FolderVisitor){.file = visit_file, .context = &search}, error);
    if (programs->count > before && search.objects.count + search.archives.count > 0) {
        Map units = {0};
        VECTOR_EACH (const FoundProgram, program, programs)
            llvm_program_note_units(program->path->text, &units);
        add_unlinked(&search.objects, &units, programs);
        add_unlinked(&search.archives, &units, programs);
        map_free(&units);
    }
    VECTOR_FREE(&search.objects);
    VECTOR_FREE(&search.archives);
    return ok;
}
