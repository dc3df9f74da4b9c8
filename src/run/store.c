#include "run/store.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/output.h"
#include "read/discover.h"
#include "read/gcov/packed.h"
#include "read/gcov/pairing.h"
#include "read/llvm/profile.h"
#include "read/llvm/program.h"

void counter_variables(Variable *variables, const char *folder, Arena *arena) {
    variables[0] = (Variable){"GCOV_PREFIX", folder};
    variables[1] = (Variable){"GCOV_PREFIX_STRIP", NULL};
    /* With %m, the processes of one program add up in one file. */
    variables[2] =
        (Variable){"LLVM_PROFILE_FILE", arena_format(arena, "%s/%%m.profraw", folder).data};
}

typedef struct {
    Storing *storing;
    size_t prefix; /* the size of the folder's path */
    Buffer bytes;
} Harvest;

static const char *notes_path(Arena *arena, Str stem) {
    return arena_format(arena, "%.*s.gcno", (int)stem.size, stem.data).data;
}

static void note_loss(Storing *storing, const char *what, Str path) {
    if (storing->file.loss.size == 0)
        storing->file.loss = arena_format(&storing->arena, "%s %.*s", what, STR_SHOWN(path));
}

static void take_counters(Harvest *harvest, Str path, Str stem) {
    Storing *storing = harvest->storing;
    if (!is_regular_file(notes_path(&storing->arena, stem)) &&
        str_find_byte(stem, '#') != STR_NOT_FOUND)
        stem = counters_unmangled(&harvest->bytes, stem);
    LinkedObject object = {arena_copy(&storing->arena, stem), compiler_data_stamp(path.data), {0}};
    const char *notes = notes_path(&storing->arena, object.stem);
    CounterFile counters;
    Error ignored;
    if (!counter_file_read(&counters, path.data, NULL, &ignored) || counters.empty) {
        note_loss(storing, "a process was stopped while it wrote the counters of", object.stem);
    } else if (notes[0] != '/' || !is_regular_file(notes)) {
        note_loss(storing, "there is no", str_from(notes));
    } else {
        harvest->bytes.size = 0;
        counters_pack(&harvest->bytes, &counters);
        object.counters = arena_copy(&storing->arena, buffer_str(&harvest->bytes));
        VECTOR_PUSH(&storing->file.objects, object);
    }
    counter_file_free(&counters);
}

static void take_profile(Harvest *harvest, Str path) {
    Storing *storing = harvest->storing;
    LlvmProfiles profiles = {0};
    Error error;
    bool read = file_read(path.data, LIMIT_WHOLE_INPUT_BYTES, &harvest->bytes, &error);
    if (read && harvest->bytes.size == 0)
        note_loss(storing, "a process ended before it wrote its", STR("profile"));
    else if (read && llvm_profiles_parse(buffer_str(&harvest->bytes), "its profile", &profiles,
                                         &error) == PROFILE_READ)
        VECTOR_PUSH(&storing->file.profiles,
                    arena_copy(&storing->arena, buffer_str(&harvest->bytes)));
    else
        note_loss(storing, "covlap cannot read", str_from(error.message));
    llvm_profiles_free(&profiles);
}

static void take_file(void *context, Str path) {
    Harvest *harvest = context;
    Str stem = str_drop(path, harvest->prefix);
    if (str_strip_suffix(&stem, STR(".gcda")))
        take_counters(harvest, path, stem);
    else if (str_ends_with(path, STR(".profraw")))
        take_profile(harvest, path);
}

void storing_add_counts(Storing *storing, const char *folder) {
    Harvest harvest = {storing, strlen(folder), {0}};
    Error error;
    if (!folder_walk(folder, &(FolderVisitor){.file = take_file, .context = &harvest}, &error))
        note_loss(storing, "the test removed", str_from(folder));
    buffer_free(&harvest.bytes);
}

void storing_add_program(Storing *storing, const char *path) {
    if (llvm_program_probe(path, false) != MAPPING_KNOWN)
        return;
    LlvmProfiles profiles = {0};
    Error ignored;
    VECTOR_EACH (const Str, bytes, &storing->file.profiles)
        llvm_profiles_parse(*bytes, "", &profiles, &ignored);
    if (profiles.count == 0 || llvm_program_may_own(path, &profiles))
        VECTOR_PUSH(&storing->file.programs, arena_copy(&storing->arena, str_from(path)));
    llvm_profiles_free(&profiles);
}

static void take_notes(void *context, Str path) {
    Storing *storing = context;
    Str stem = path;
    if (str_strip_suffix(&stem, STR(".gcno")) && !is_build_probe(path) &&
        is_regular_file(path.data))
        VECTOR_PUSH(
            &storing->file.objects,
            (LinkedObject){arena_copy(&storing->arena, stem), compiler_data_stamp(path.data), {0}});
}

bool storing_add_build(Storing *storing, Error *error) {
    const char *build = storing->file.build.data;
    NamePool *names = name_pool_new();
    FoundPrograms programs = {0};
    bool ok = folder_walk(build, &(FolderVisitor){.file = take_notes, .context = storing}, error) &&
              discover_programs(build, names, &programs, error);
    VECTOR_EACH (const FoundProgram, program, &programs)
        storing_add_program(storing, program->path->text);
    VECTOR_FREE(&programs);
    name_pool_free(names);
    return ok;
}

static bool read_notes(const char *path, Buffer *bytes, Error *error) {
    return file_read(path, LIMIT_WHOLE_INPUT_BYTES, bytes, error);
}

/* A copy has the time of its original, and so shows whether it is still one. */
static bool keep_copy(const Storing *storing, const char *original,
                      bool (*read)(const char *, Buffer *, Error *), Error *error) {
    Buffer path = {0}, bytes = {0};
    const char *copy =
        test_copy_path(&path, storing->output, storing->file.host, str_from(original));
    uint64_t time = file_modified(original);
    bool ok = true;
    if (time != file_modified(copy)) {
        ok = read(original, &bytes, error) && output_replace(copy, buffer_str(&bytes), error);
        struct timespec then = {(time_t)(time / 1000000000), (long)(time % 1000000000)};
        utimensat(AT_FDCWD, copy, (struct timespec[]){then, then}, 0);
    }
    buffer_free(&path);
    buffer_free(&bytes);
    return ok;
}

bool storing_write(const Storing *storing, Error *error) {
    const TestFile *file = &storing->file;
    Arena arena = {0};
    Buffer path = {0};
    bool ok = true;
    VECTOR_EACH (const LinkedObject, object, &file->objects)
        ok = ok && keep_copy(storing, notes_path(&arena, object->stem), read_notes, error);
    VECTOR_EACH (const Str, program, &file->programs)
        ok = ok && keep_copy(storing, program->data, llvm_program_extract, error);
    ok = ok && test_file_write(test_file_path(&path, storing->output, file), file, error);
    buffer_free(&path);
    arena_free(&arena);
    return ok;
}

void storing_free(Storing *storing) {
    test_file_free(&storing->file);
    arena_free(&storing->arena);
}
