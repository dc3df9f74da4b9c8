/* The files under a folder that hold LLVM's coverage mapping. Object files and static libraries
 * matter only for code that nothing linked, which would otherwise be missing from the totals. */
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/parallel.h"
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

typedef struct {
    FoundPrograms files;
    UnitKeys *units; /* for each */
} Survey;

static bool list_units(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const Survey *survey = context;
    llvm_program_list_units(survey->files.items[index].path->text, &survey->units[index]);
    return true;
}

/* Each object or archive that has a unit which no file before it has. */
static void add_unlinked(Search *search, unsigned jobs) {
    VECTOR_SORT(&search->objects, compare_paths);
    VECTOR_SORT(&search->archives, compare_paths);
    Survey survey = {0};
    size_t linked = search->programs->count;
    VECTOR_APPEND(&survey.files, search->programs->items, linked);
    VECTOR_APPEND(&survey.files, search->objects.items, search->objects.count);
    VECTOR_APPEND(&survey.files, search->archives.items, search->archives.count);
    survey.units = allocate_zeroed(survey.files.count, sizeof *survey.units);
    Error ignored;
    parallel_for((Workers){.jobs = jobs}, NULL, survey.files.count, list_units, &survey, &ignored);
    Map seen = {0};
    for (size_t i = 0; i < survey.files.count; i++) {
        size_t before = seen.count;
        VECTOR_EACH (const uint64_t, unit, &survey.units[i])
            map_set(&seen, *unit, 0);
        if (i >= linked && seen.count > before)
            VECTOR_PUSH(search->programs, survey.files.items[i]);
        VECTOR_FREE(&survey.units[i]);
    }
    map_free(&seen);
    free(survey.units);
    VECTOR_FREE(&survey.files);
}

bool discover_programs(const char *folder, NamePool *names, unsigned jobs, FoundPrograms *programs,
                       Error *error) {
    Search search = {.names = names, .programs = programs};
    size_t before = programs->count;
    bool ok = folder_walk(folder, &(FolderVisitor){.file = visit_file, .context = &search}, error);
    if (programs->count > before && search.objects.count + search.archives.count > 0)
        add_unlinked(&search, jobs);
    VECTOR_FREE(&search.objects);
    VECTOR_FREE(&search.archives);
    return ok;
}
