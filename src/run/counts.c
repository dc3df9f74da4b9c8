#include "run/counts.h"

#include <dirent.h>
#include <endian.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/path.h"
#include "read/discover.h"
#include "read/gcov/packed.h"
#include "read/gcov/pairing.h"
#include "read/llvm/program.h"
#include "read/llvm/runs.h"
#include "run/writer.h"

#define ASIDE_SUFFIX "-aside.profraw"
#define COMPACTED_FILE "compacted"
#define ERRORS_FILE "libgcov-errors"

const char *counts_make_folder(const char *parent, Arena *arena, Error *error) {
    char *folder = mkdtemp((char *)arena_format(arena, "%s/" COUNTS_PREFIX "XXXXXX", parent).data);
    if (!folder) {
        error_set_errno(error, "cannot make a folder in %s", parent);
    } else if (geteuid() == 0) {
        chmod(folder, 0777);
        chmod(parent, 0711);
    }
    return folder;
}

bool counts_are_continuous(void) {
    const char *own = getenv("LLVM_PROFILE_FILE");
    return own && strstr(own, "%c");
}

bool counts_has_profile_of(const char *folder, uint64_t pid) {
    Buffer prefix = {0};
    buffer_format(&prefix, "%" PRIu64 "-", pid);
    DIR *entries = opendir(folder);
    bool found = false;
    for (const struct dirent *entry; entries && !found && (entry = readdir(entries)) != NULL;) {
        struct stat status;
        found = str_starts_with(str_from(entry->d_name), buffer_str(&prefix)) &&
                fstatat(dirfd(entries), entry->d_name, &status, 0) == 0 && status.st_size > 0;
    }
    if (entries)
        closedir(entries);
    buffer_free(&prefix);
    return found;
}

void counts_redirect(Variables *variables, const char *folder, Arena *arena) {
    const char *continuous = counts_are_continuous() ? "%c" : "";
    const Variable added[] = {
        {"GCOV_PREFIX", folder ? folder : "/dev/null"},
        /* libgcov crashes if it has to put a prefix before a relative name, as after
         * -fprofile-dir=counters. What is left after the first folder starts with a slash. */
        {"GCOV_PREFIX_STRIP", "1"},
        {"GCOV_ERROR_FILE",
         folder ? arena_format(arena, "%s/" ERRORS_FILE, folder).data : "/dev/null"},
        /* %m tells a program from its libraries, but not one small program from another. */
        {"LLVM_PROFILE_FILE",
         folder ? arena_format(arena, "%s/%%p-%%m%s.profraw", folder, continuous).data
                : "/dev/null"},
    };
    VECTOR_APPEND(variables, added, COUNT_OF(added));
}

bool counts_run_without(Launcher *launcher, Launch launch, Ending *ending, Error *error) {
    Arena arena = {0};
    Variables variables = {0};
    counts_redirect(&variables, NULL, &arena);
    VECTOR_APPEND(&variables, launch.variables, launch.variable_count);
    launch.variables = variables.items;
    launch.variable_count = variables.count;
    bool ok = launcher_run(launcher, &launch, ending, error);
    VECTOR_FREE(&variables);
    arena_free(&arena);
    return ok;
}

void counts_note_loss(TestFile *test, Arena *arena, const char *format, ...) {
    if (test->loss.size > 0 && !(test->flags & TEST_LOST_IN_CHILD))
        return;
    test->flags &= ~(uint64_t)TEST_LOST_IN_CHILD;
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    test->loss = arena_take(arena, &text);
}

typedef struct {
    TestFile *test;
    Arena *arena;
    size_t prefix; /* the size of the folder's path */
    TextList tops; /* what may have been stripped off a path: the likeliest first */
    Buffer bytes, notes;
    LlvmRuns runs;
    NamePool *names;
} Collection;

static void list_tops(Collection *collection) {
    Str root = collection->test->root, below = str_drop(root, 1);
    VECTOR_PUSH(&collection->tops,
                arena_copy(collection->arena, str_take(below, str_find_byte(below, '/'))).data);
    DIR *top = opendir("/");
    for (const struct dirent *entry; top && (entry = readdir(top)) != NULL;)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            VECTOR_PUSH(&collection->tops,
                        arena_copy(collection->arena, str_from(entry->d_name)).data);
    if (top)
        closedir(top);
}

/* With a stamp of 0, any notes will do. */
static bool has_notes(Collection *collection, const char *top, Str rest, uint32_t stamp) {
    Buffer *notes = &collection->notes;
    notes->size = 0;
    buffer_format(notes, "%s%s%.*s.gcno", top[0] ? "/" : "", top, (int)rest.size, rest.data);
    return buffer_text(notes)[0] == '/' && is_regular_file(notes->data) &&
           (stamp == 0 || compiler_data_stamp(notes->data) == stamp);
}

/* `rest` is an object's path without its first folder, or what -fprofile-dir made of it. */
static bool find_notes(Collection *collection, Str rest, uint32_t stamp) {
    if (collection->tops.count == 0)
        list_tops(collection);
    if (str_find_byte(rest, '#') != STR_NOT_FOUND &&
        has_notes(collection, "", counters_unmangled(&collection->bytes, rest), stamp))
        return true;
    VECTOR_EACH (const char *const, top, &collection->tops)
        if (has_notes(collection, *top, rest, stamp))
            return true;
    for (; rest.size > 0; rest = str_drop(str_drop(rest, 1), str_find_byte(str_drop(rest, 1), '/')))
        if (has_notes(collection, "", rest, stamp))
            return true;
    return false;
}

static void take_counters(Collection *collection, Str path, Str rest) {
    TestFile *test = collection->test;
    uint32_t stamp = compiler_data_stamp(path.data);
    CounterFile counters;
    Error ignored;
    if (!counter_file_read(&counters, path.data, NULL, &ignored) || counters.empty) {
        counts_note_loss(test, collection->arena, "a process was stopped while it wrote %.*s",
                         STR_SHOWN(path_base_name(path)));
    } else if (!find_notes(collection, rest, stamp) && !find_notes(collection, rest, 0)) {
        counts_note_loss(test, collection->arena, "there is no ...%.*s.gcno", STR_SHOWN(rest));
    } else if (!is_build_probe(buffer_str(&collection->notes))) {
        Str stem = buffer_str(&collection->notes);
        str_strip_suffix(&stem, STR(".gcno"));
        collection->bytes.size = 0;
        counters_pack(&collection->bytes, &counters);
        VECTOR_PUSH(&test->objects,
                    (LinkedObject){arena_copy(collection->arena, stem), stamp,
                                   arena_copy(collection->arena, buffer_str(&collection->bytes)),
                                   0});
    }
    counter_file_free(&counters);
}

static void add_profiles(Collection *collection, const LlvmProfiles *profiles) {
    collection->names = collection->names ? collection->names : name_pool_new();
    VECTOR_EACH (const LlvmProfile, profile, profiles)
        runs_add(&collection->runs, profile, NULL, NULL, collection->names);
}

static void take_compacted(Collection *collection, const char *folder) {
    TestFile sum;
    if (test_file_load(arena_format(collection->arena, "%s/" COMPACTED_FILE, folder).data,
                       collection->arena, &sum))
        add_profiles(collection, &sum.profiles);
    test_file_free(&sum);
}

static void take_profile(Collection *collection, Str path) {
    LlvmProfiles profiles = {0};
    Error error;
    bool read = file_read(path.data, LIMIT_WHOLE_INPUT_BYTES, &collection->bytes, &error);
    if (read && collection->bytes.size == 0) {
        counts_note_loss(collection->test, collection->arena,
                         "a process ended before it wrote its profile");
    } else if (read && llvm_profiles_parse(buffer_str(&collection->bytes), "its profile", &profiles,
                                           &error) == PROFILE_READ) {
        add_profiles(collection, &profiles);
    } else {
        counts_note_loss(collection->test, collection->arena, "covlap cannot read %s",
                         error.message);
    }
    llvm_profiles_free(&profiles);
}

static void take_errors(Collection *collection, Str path) {
    Error ignored;
    Str rest, line;
    if (file_read(path.data, LIMIT_WHOLE_INPUT_BYTES, &collection->bytes, &ignored) &&
        (rest = buffer_str(&collection->bytes), str_next_line(&rest, &line)))
        counts_note_loss(collection->test, collection->arena, "libgcov could not write %.*s",
                         STR_SHOWN(path_base_name(line)));
}

static void take_file(void *context, Str path) {
    Collection *collection = context;
    Str rest = str_drop(path, collection->prefix);
    if (str_strip_suffix(&rest, STR(".gcda")))
        take_counters(collection, path, rest);
    else if (str_ends_with(rest, STR(".profraw")))
        take_profile(collection, path);
    else if (str_equal(rest, STR("/" ERRORS_FILE)))
        take_errors(collection, path);
}

/* All processes of one program as one profile, with only the functions that ran. */
static LlvmProfile profile_of_run(const LlvmRun *run, Arena *arena) {
    LlvmProfile profile = {.vectors_by_value = run->vectors_by_value,
                           .build_id = arena_copy(arena, name_str(run->build_id)),
                           .names_hash = run->names_hash};
    VECTOR_EACH (const RunFunction, function, &run->functions) {
        const Counts *counts = &function->counts;
        uint64_t *counters = ARENA_NEW(arena, uint64_t, counts->counter_count);
        for (uint32_t i = 0; i < counts->counter_count; i++)
            counters[i] = htole64(counts->counters[i]);
        VECTOR_PUSH(
            &profile.functions,
            (ProfiledFunction){
                .name = function->name,
                .hash = function->hash,
                .counters = {(const char *)counters, counts->counter_count * sizeof *counters},
                .bitmap =
                    arena_copy(arena, (Str){(const char *)counts->bitmap, counts->bitmap_size})});
    }
    return profile;
}

static void collection_close(Collection *collection) {
    VECTOR_EACH (const LlvmRun, run, &collection->runs.all)
        VECTOR_PUSH(&collection->test->profiles, profile_of_run(run, collection->arena));
    runs_free(&collection->runs);
    if (collection->names)
        name_pool_free(collection->names);
    VECTOR_FREE(&collection->tops);
    buffer_free(&collection->bytes);
    buffer_free(&collection->notes);
}

void counts_collect(TestFile *test, const char *folder, Arena *arena) {
    Collection collection = {test, arena, .prefix = strlen(folder)};
    runs_open(&collection.runs);
    take_compacted(&collection, folder);
    Error ignored;
    if (!folder_walk(folder, &(FolderVisitor){.file = take_file, .context = &collection}, &ignored))
        counts_note_loss(test, arena, "the test removed %s", folder);
    collection_close(&collection);
}

static bool is_locked(const char *path) {
    struct flock lock = {.l_type = F_WRLCK};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool locked = file < 0 || fcntl(file, F_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
    if (file >= 0)
        close(file);
    return locked;
}

static TextList list_profiles(const char *folder, Arena *arena) {
    TextList paths = {0};
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries)) != NULL;)
        if (str_ends_with(str_from(entry->d_name), STR(".profraw")))
            VECTOR_PUSH(&paths, arena_format(arena, "%s/%s", folder, entry->d_name).data);
    if (entries)
        closedir(entries);
    return paths;
}

/* A forked child adds to its parent's profile whenever it ends, under a lock. So a profile is first
 * put aside, where no process will open it, and is finished once it has lain there untouched. */
static void keep_finished(TextList *paths, Arena *arena) {
    size_t kept = 0;
    VECTOR_EACH (const char *const, path, paths) {
        struct stat status;
        if (stat(*path, &status) != 0 || status.st_size == 0)
            continue;
        if (!str_ends_with(str_from(*path), STR(ASIDE_SUFFIX)))
            (void)rename(
                *path,
                arena_format(arena, "%s-%ju" ASIDE_SUFFIX, *path, (uintmax_t)status.st_ino).data);
        else if (status.st_ctime < time(NULL) - 1 && !is_locked(*path))
            paths->items[kept++] = *path;
    }
    paths->count = kept;
}

void counts_compact(const void *folder) {
    enum { FEW_PROFILES = 16 };
    Arena arena = {0};
    TextList paths = counts_are_continuous() ? (TextList){0} : list_profiles(folder, &arena);
    if (paths.count > FEW_PROFILES)
        keep_finished(&paths, &arena);
    if (paths.count > FEW_PROFILES) {
        TestFile sum = {0};
        Collection collection = {&sum, &arena, .prefix = 0};
        runs_open(&collection.runs);
        take_compacted(&collection, folder);
        VECTOR_EACH (const char *const, path, &paths)
            take_profile(&collection, str_from(*path));
        collection_close(&collection);
        Error ignored; /* then the profiles stay */
        if (sum.loss.size == 0 &&
            test_file_write(arena_format(&arena, "%s/" COMPACTED_FILE, (const char *)folder).data,
                            &sum, &ignored))
            VECTOR_EACH (const char *const, path, &paths)
                unlink(*path);
        test_file_free(&sum);
    }
    VECTOR_FREE(&paths);
    arena_free(&arena);
}

static bool lists_program(const TestFile *test, Str path) {
    VECTOR_EACH (const LinkedProgram, program, &test->programs)
        if (str_equal(program->path, path))
            return true;
    return false;
}

void counts_add_program(TestFile *test, const char *path, Arena *arena) {
    const char *real = file_real_path(arena, path);
    if (real && !lists_program(test, str_from(real)) &&
        llvm_program_probe(real, false) == MAPPING_KNOWN &&
        (test->name.size == 0 || llvm_program_may_own(real, &test->profiles)))
        VECTOR_PUSH(&test->programs, (LinkedProgram){str_from(real), 0});
}

typedef struct {
    TestFile *test;
    Arena *arena;
    uint64_t start;
    size_t files_left;
} StraySearch;

static void check_for_stray(void *context, Str path) {
    StraySearch *search = context;
    search->files_left -= search->files_left > 0;
    if ((str_ends_with(path, STR(".gcda")) || str_ends_with(path, STR(".profraw"))) &&
        file_modified(path.data) >= search->start)
        counts_note_loss(search->test, search->arena,
                         "a process with an environment of its own wrote its counts to %s",
                         path.data);
}

static bool may_search_on(void *context, Str path) {
    const StraySearch *search = context;
    /* Other tests' private folders are no strays, if TMPDIR lies in the tree. */
    Str name = path_base_name(path);
    return search->files_left > 0 &&
           !(str_starts_with(name, STR("covlap-")) && name.size == sizeof "covlap-XXXXXX" - 1);
}

void counts_find_strays(TestFile *test, const char *top, uint64_t start, size_t max_files,
                        Arena *arena) {
    StraySearch search = {test, arena, start, max_files};
    Error ignored;
    folder_walk(
        top, &(FolderVisitor){.file = check_for_stray, .enter = may_search_on, .context = &search},
        &ignored);
}
