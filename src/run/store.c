#include "run/store.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/output.h"
#include "base/path.h"
#include "read/gcov/notes.h"
#include "read/gcov/pairing.h"
#include "read/llvm/program.h"
#include "run/writer.h"

typedef VECTOR(const Name *) Paths;

static void list_sources_of_notes(Store *store, const char *path, Paths *sources) {
    Error ignored; /* whoever reads the copy says what is wrong with it */
    Reading reading = {.input = input_open(path, &ignored),
                       .options = &(ReadOptions){.graphs = false},
                       .names = store->names};
    if (!reading.input)
        return;
    Notes notes;
    bool more = false, ok = notes_open(&notes, &reading, &more, &ignored);
    while (ok && more)
        ok = notes_next_function(&notes, &more, &ignored);
    VECTOR_EACH (const ObjectSource, source, &notes.sources.files)
        if (source->kept)
            VECTOR_PUSH(sources, source->path);
    notes_close(&notes);
    input_close(reading.input);
}

static void list_sources_of_program(Store *store, const char *path, Paths *sources) {
    Error ignored;
    LlvmProgram program = {.path = name_intern(store->names, str_from(path))};
    const UnitFiles *last = NULL;
    if (llvm_program_open(&program, store->names, &ignored))
        VECTOR_EACH (const MappedFunction, function, &program.functions) {
            for (size_t i = 0; function->files != last && i < function->files->count; i++)
                if (!function->files->is_system[i])
                    VECTOR_PUSH(sources, function->files->paths[i]);
            last = function->files;
        }
    llvm_program_close(&program);
}

static int order_paths(const void *a, const void *b) {
    return name_compare(*(const Name *const *)a, *(const Name *const *)b);
}

static uint64_t fingerprint_of(Store *store, const Name *source) {
    size_t index =
        map_index(&store->fingerprint_by_source, name_key(source), store->fingerprints.count);
    if (index == store->fingerprints.count)
        VECTOR_PUSH(&store->fingerprints, source_fingerprint(source->text));
    return store->fingerprints.items[index];
}

/* A source that is newer than the build may not be what was built, and so gets no fingerprint. */
static void list_sources(Store *store, const char *original, bool is_notes, uint64_t built,
                         Buffer *list) {
    Paths sources = {0};
    (is_notes ? list_sources_of_notes : list_sources_of_program)(store, original, &sources);
    VECTOR_SORT(&sources, order_paths);
    for (size_t i = 0; i < sources.count; i++) {
        const Name *source = sources.items[i];
        if ((i == 0 || source != sources.items[i - 1]) && source->text[0] == '/' &&
            !strchr(source->text, '\n') && fingerprint_of(store, source) != 0 &&
            file_modified(source->text) <= built)
            buffer_format(list, "%016" PRIx64 " %s\n", fingerprint_of(store, source), source->text);
    }
    VECTOR_FREE(&sources);
}

static bool make_copy(Store *store, const char *original, bool is_notes, LatestCopy *latest,
                      Error *error) {
    Buffer bytes = {0}, list = {0}, path = {0};
    Str folder = str_from(store->folder), name = str_from(original);
    bool ok = is_notes ? file_read(original, LIMIT_WHOLE_INPUT_BYTES, &bytes, error)
                       : llvm_program_extract(original, &bytes, error);
    if (ok) {
        list_sources(store, original, is_notes, latest->modified, &list);
        latest->sources = str_hash(buffer_str(&list));
        latest->id = key_extend(key_extend(latest->sources, name), buffer_str(&bytes)) | 1;
        latest->stamp = is_notes ? compiler_data_stamp(original) : 0;
    }
    ok = ok &&
         output_replace(copy_path(&path, folder, name, latest->id, SOURCES_SUFFIX),
                        buffer_str(&list), error) &&
         output_replace(copy_path(&path, folder, name, latest->id, COPY_SUFFIX), buffer_str(&bytes),
                        error);
    /* The copy's time says which sources are newer than the build. */
    struct stat status;
    if (ok && stat(original, &status) == 0)
        utimensat(AT_FDCWD, path.data, (struct timespec[]){status.st_atim, status.st_mtim}, 0);
    buffer_free(&bytes);
    buffer_free(&list);
    buffer_free(&path);
    return ok;
}

static bool find_or_make_copy(Store *store, const char *original, bool is_notes, LatestCopy *latest,
                              Error *error) {
    Buffer record = {0}, scratch = {0};
    Str folder = str_from(store->folder), name = str_from(original);
    copy_path(&record, folder, name, original_key(store->host, name), LATEST_SUFFIX);
    LatestCopy now = {.modified = file_modified(original), .size = file_size(original)};
    bool known = latest_copy_read(record.data, latest), ok = true;
    if (!known || latest->modified != now.modified || latest->size != now.size ||
        !is_regular_file(copy_path(&scratch, folder, name, latest->id, COPY_SUFFIX))) {
        ok = make_copy(store, original, is_notes, &now, error);
        store->replaced_copies |= known && latest->id != now.id;
        *latest = now;
        scratch.size = 0;
        latest_copy_format(&scratch, latest);
        ok = ok && output_replace(record.data, buffer_str(&scratch), error);
    }
    buffer_free(&record);
    buffer_free(&scratch);
    return ok;
}

static const LatestCopy *keep_copy(Store *store, Str path, bool is_notes, Error *error) {
    size_t index = map_get(&store->copy_by_original, str_hash(path));
    if (index != MAP_ABSENT)
        return &store->copies.items[index];
    const char *original =
        arena_format(&store->arena, "%.*s%s", (int)path.size, path.data, is_notes ? ".gcno" : "")
            .data;
    LatestCopy latest;
    if (!find_or_make_copy(store, original, is_notes, &latest, error))
        return NULL;
    map_set(&store->copy_by_original, str_hash(path), store->copies.count);
    VECTOR_PUSH(&store->copies, latest);
    return &VECTOR_LAST(&store->copies);
}

/* Writers share it, and a sweep has it alone. Close the result unless it is negative. */
static int lock_folder(const char *folder, int how) {
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0)
        flock(descriptor, how); /* some network file systems have no locks */
    return descriptor;
}

static bool put(Store *store, TestFile *file, Error *error) {
    if (!store->names) {
        store->names = name_pool_new();
        store->host = this_host(&store->arena);
    }
    file->host = store->host;
    VECTOR_EACH (LinkedObject, object, &file->objects) {
        const LatestCopy *copy = keep_copy(store, object->stem, true, error);
        if (!copy)
            return false;
        object->copy = copy->id;
        object->stamp = object->stamp != 0 ? object->stamp : (uint32_t)copy->stamp;
    }
    VECTOR_EACH (LinkedProgram, program, &file->programs) {
        const LatestCopy *copy = keep_copy(store, program->path, false, error);
        if (!copy)
            return false;
        program->copy = copy->id;
    }
    Buffer path = {0};
    bool ok = test_file_write(test_file_path(&path, str_from(store->folder), file), file, error);
    buffer_free(&path);
    return ok;
}

bool store_put(Store *store, TestFile *file, Error *error) {
    int lock = lock_folder(store->folder, LOCK_SH);
    bool ok = put(store, file, error);
    if (lock >= 0)
        close(lock);
    return ok;
}

void store_close(Store *store) {
    if (store->names)
        name_pool_free(store->names);
    VECTOR_FREE(&store->copies);
    VECTOR_FREE(&store->fingerprints);
    map_free(&store->copy_by_original);
    map_free(&store->fingerprint_by_source);
    arena_free(&store->arena);
}

typedef struct {
    Arena arena;
    TextList paths;
} Listing;

static void add_to_listing(void *context, Str path) {
    Listing *listing = context;
    VECTOR_PUSH(&listing->paths, arena_copy(&listing->arena, path).data);
}

/* All at once, since the caller may change the folder. */
static Listing list_files(const char *folder) {
    Listing listing = {0};
    Error ignored;
    folder_walk(folder,
                &(FolderVisitor){.file = add_to_listing, .context = &listing, .top_only = true},
                &ignored);
    return listing;
}

static void listing_free(Listing *listing) {
    VECTOR_FREE(&listing->paths);
    arena_free(&listing->arena);
}

bool store_each(const char *folder, StoredVisit *visit, void *context) {
    Listing listing = list_files(folder);
    Arena arena = {0};
    bool all_read = true;
    VECTOR_EACH (const char *const, path, &listing.paths) {
        TestFile file;
        if (!str_ends_with(str_from(*path), STR(TEST_DATA_SUFFIX)))
            continue;
        if (test_file_load(*path, &arena, &file))
            visit(context, *path, &file);
        else
            all_read = false;
        test_file_free(&file);
        arena_reset(&arena);
    }
    arena_free(&arena);
    listing_free(&listing);
    return all_read;
}

static void mark_needed(void *context, const char *path, TestFile *file) {
    (void)path;
    Map *needed = context;
    Buffer notes = {0};
    uint64_t state;
    if (str_to_hex(file->state, &state))
        map_set(needed, state, 0);
    VECTOR_EACH (const LinkedObject, object, &file->objects) {
        notes.size = 0;
        buffer_add(&notes, object->stem);
        buffer_add_text(&notes, ".gcno");
        map_set(needed, object->copy, 0);
        map_set(needed, original_key(file->host, buffer_str(&notes)), 0);
    }
    VECTOR_EACH (const LinkedProgram, program, &file->programs) {
        map_set(needed, program->copy, 0);
        map_set(needed, original_key(file->host, program->path), 0);
    }
    buffer_free(&notes);
}

static bool is_needless(const char *path, const Map *needed) {
    Str name = str_from(path), stem, digits;
    uint64_t key;
    return (str_strip_suffix(&name, STR(COPY_SUFFIX)) ||
            str_strip_suffix(&name, STR(SOURCES_SUFFIX)) ||
            str_strip_suffix(&name, STR(SNAPSHOT_SUFFIX)) ||
            str_strip_suffix(&name, STR(LATEST_SUFFIX))) &&
           str_cut_last(name, '-', &stem, &digits) && digits.size == 16 &&
           str_to_hex(digits, &key) && !map_has(needed, key);
}

void store_sweep(const char *folder) {
    Buffer copies = {0};
    buffer_format(&copies, "%s/" COPIES_FOLDER, folder);
    int lock = lock_folder(folder, LOCK_EX);
    Listing listing = list_files(buffer_text(&copies));
    Map needed = {0};
    if (store_each(folder, mark_needed, &needed))
        VECTOR_EACH (const char *const, path, &listing.paths)
            if (is_needless(*path, &needed))
                unlink(*path);
    rmdir(copies.data);
    if (lock >= 0)
        close(lock);
    map_free(&needed);
    listing_free(&listing);
    buffer_free(&copies);
}
