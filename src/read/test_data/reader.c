/* The folder that `covlap run` fills. Tests are gathered by object as they are read, and each
 * object's notes are parsed once, after the last. */
#include <inttypes.h>
#include <pthread.h>

#include "base/file.h"
#include "base/parallel.h"
#include "base/path.h"
#include "read/formats.h"
#include "read/gcov/native.h"
#include "read/gcov/pairing.h"
#include "read/llvm/program.h"
#include "read/llvm/session.h"
#include "read/test_data/format.h"

static const NoticeKind stale_test = {
    "stale-test", "tests ran before the last build; their stale counts are not used",
    "run them again, or delete the folder", NOTICE_FAILS_GATES};
static const NoticeKind unknown_objects = {
    "unknown-objects", "test data knows only the code that its tests linked or started",
    "add the rest of the build with --notes BUILD, or for LLVM --binary BUILD", NOTICE_EXPECTED};

typedef struct {
    const Name *notes, *original; /* the first may be a copy of the second */
    uint64_t size;
    TestCounterList tests;
} StoredObject;

typedef struct {
    const Name *working_name; /* unique to its key */
    Str name, folder;
    uint64_t key;
} StoredTest;

typedef struct {
    pthread_mutex_t lock; /* for all of it */
    Arena arena;
    Str host;
    VECTOR(StoredObject) objects;
    Map object_by_key;
    Map stamps; /* by path */
    VECTOR(StoredTest) tests;
    Map test_by_name;
    const Name *without_build; /* a file that no record of a build goes with */
    const Reading *closing;
} Store;

/* One file being read. */
typedef struct {
    Store *store;
    const Reading *reading;
    TestFile file;
    Str folder;
    bool follows_tree; /* whatever lies where its build was is that build, or a later one */
    Buffer path;
    const Name *rebuilt; /* a program or notes that the test did not run with */
} Visit;

static void *open_store(const Reading *reading, const FoundPrograms *programs) {
    (void)reading, (void)programs;
    Store *store = allocate_zeroed(1, sizeof *store);
    pthread_mutex_init(&store->lock, NULL);
    store->host = this_host(&store->arena);
    return store;
}

static const Name *copy_of(Visit *visit, Str original) {
    test_copy_path(&visit->path, visit->folder, visit->file.host, original);
    return name_intern(visit->reading->names, buffer_str(&visit->path));
}

enum { NO_FILE = 0 };

/* 1 + the stamp. */
static size_t stamp_of(Store *store, const Name *notes) {
    size_t stamp = map_get(&store->stamps, name_key(notes));
    if (stamp == MAP_ABSENT) {
        stamp =
            is_regular_file(notes->text) ? (size_t)compiler_data_stamp(notes->text) + 1 : NO_FILE;
        map_set(&store->stamps, name_key(notes), stamp);
    }
    return stamp;
}

/* The object as it is now, or NULL if it has no notes. `fits` says whether it is the one that ran.
 */
static StoredObject *find_object(Visit *visit, const LinkedObject *linked, bool *fits) {
    Store *store = visit->store;
    visit->path.size = 0;
    buffer_add(&visit->path, linked->stem);
    buffer_add_text(&visit->path, ".gcno");
    const Name *original = name_intern(visit->reading->names, buffer_str(&visit->path)),
               *notes = original;
    size_t wanted = (size_t)linked->stamp + 1, stamp = stamp_of(store, original);
    if (stamp != wanted && (stamp == NO_FILE || !visit->follows_tree))
        stamp = stamp_of(store, notes = copy_of(visit, name_str(original)));
    *fits = stamp == wanted;
    if (stamp == NO_FILE)
        return NULL;
    const uint64_t key[] = {name_key(original), stamp};
    size_t index = map_index(&store->object_by_key, str_hash((Str){(const char *)key, sizeof key}),
                             store->objects.count);
    if (index == store->objects.count)
        VECTOR_PUSH(&store->objects,
                    (StoredObject){notes, original, file_size(notes->text), .tests = {0}});
    return &store->objects.items[index];
}

/* Tests may turn out to share a name, so until the end each has one with its key in it. */
static const Name *add_test(Visit *visit) {
    Store *store = visit->store;
    const TestFile *file = &visit->file;
    uint64_t key = test_file_key(file);
    visit->path.size = 0;
    buffer_format(&visit->path, "%016" PRIx64 "\n", key);
    const Name *name = name_intern(visit->reading->names, buffer_str(&visit->path));
    if (map_index(&store->test_by_name, name_key(name), store->tests.count) == store->tests.count)
        VECTOR_PUSH(&store->tests, (StoredTest){name, arena_copy(&store->arena, file->name),
                                                arena_copy(&store->arena, file->folder), key});
    return name;
}

/* Returns the test's working name, or NULL if its counts are not to be used. One object that was
 * rebuilt spoils them all, since it may have changed what the others did. */
static const Name *add_objects(Visit *visit) {
    const TestFile *file = &visit->file;
    bool fits;
    VECTOR_EACH (const LinkedObject, linked, &file->objects) {
        find_object(visit, linked, &fits);
        if (!fits && !visit->rebuilt)
            visit->rebuilt = name_intern(visit->reading->names, linked->stem);
    }
    if (file->name.size == 0 || visit->reading->options->ignore_counters)
        return NULL;
    if (visit->rebuilt) {
        visit->reading->note->outcome = INPUT_STALE;
        notices_add(visit->reading->notices, &stale_test, 1, "%.*s: %s was built again",
                    STR_SHOWN(file->name), visit->rebuilt->text);
        return NULL;
    }
    const Name *test = add_test(visit);
    VECTOR_EACH (const LinkedObject, linked, &file->objects) {
        StoredObject *object = find_object(visit, linked, &fits);
        VECTOR_PUSH(&object->tests,
                    (TestCounters){test, arena_copy(&visit->store->arena, linked->counters)});
    }
    return test;
}

static void add_programs(Visit *visit, const LlvmProfiles *profiles) {
    VECTOR_EACH (const Str, path, &visit->file.programs) {
        const Name *program = name_intern(visit->reading->names, *path);
        bool in_tree = visit->follows_tree && is_regular_file(program->text);
        const Name *found = in_tree ? program : copy_of(visit, *path);
        llvm_session_add_program(visit->reading, found);
        if (profiles->count > 0 && !llvm_program_may_own(found->text, profiles))
            visit->rebuilt = program;
    }
}

static bool parse_profiles(const Visit *visit, LlvmProfiles *profiles, Error *error) {
    VECTOR_EACH (const Str, bytes, &visit->file.profiles)
        if (llvm_profiles_parse(*bytes, input_name(visit->reading->input), profiles, error) !=
            PROFILE_READ)
            return false;
    return true;
}

static bool read_test_data(Reading *reading, Error *error) {
    Store *store = reading_state(reading, &test_data_format);
    Visit visit = {store, reading, .folder = path_folder(str_from(input_name(reading->input)))};
    LlvmProfiles profiles = {0};
    bool ok = test_file_read(reading->input, &visit.file, error) &&
              parse_profiles(&visit, &profiles, error);
    if (ok) {
        const TestFile *file = &visit.file;
        const ReadOptions *options = reading->options;
        visit.follows_tree = !options->earlier_build && str_equal(file->host, store->host);
        const Name *path = name_intern(reading->names, str_from(input_name(reading->input)));
        add_programs(&visit, &profiles);
        pthread_mutex_lock(&store->lock);
        const Name *test = add_objects(&visit);
        if (file->build.size == 0 && !options->earlier_build &&
            ((file->objects.count > 0 && options->notes_dirs.count == 0) ||
             (profiles.count > 0 && options->binaries.count == 0)) &&
            (!store->without_build || name_compare(path, store->without_build) < 0))
            store->without_build = path;
        pthread_mutex_unlock(&store->lock);
        if (test)
            llvm_session_add_profiles(reading, &profiles, test);
        test_file_notices(file, reading->notices);
    }
    llvm_profiles_free(&profiles);
    test_file_free(&visit.file);
    buffer_free(&visit.path);
    return ok;
}

/* Those of one name are told apart by their folders, or else by their keys. */
static const Name **final_names(const Store *store, NamePool *pool) {
    const Name **names = allocate(store->tests.count, sizeof *names);
    Buffer text = {0};
    for (size_t i = 0; i < store->tests.count; i++)
        names[i] = name_intern(pool, store->tests.items[i].name);
    for (int round = 0; round < 2; round++) {
        Map counts = {0};
        for (size_t i = 0; i < store->tests.count; i++)
            map_set(&counts, name_key(names[i]), map_index(&counts, name_key(names[i]), 0) + 1);
        for (size_t i = 0; i < store->tests.count; i++) {
            const StoredTest *test = &store->tests.items[i];
            if (map_get(&counts, name_key(names[i])) == 1 || test->folder.size == 0)
                continue;
            text.size = 0;
            buffer_add(&text, test->name);
            if (round == 0)
                buffer_format(&text, " (in %.*s)", STR_SHOWN(path_base_name(test->folder)));
            else
                buffer_format(&text, " (%08" PRIx64 ")", test->key >> 32);
            names[i] = name_intern(pool, buffer_str(&text));
        }
        map_free(&counts);
    }
    buffer_free(&text);
    return names;
}

static void name_tests(Store *store, const Reading *reading) {
    const Name **names = final_names(store, reading->names);
    VECTOR_EACH (StoredObject, object, &store->objects)
        VECTOR_EACH (TestCounters, test, &object->tests)
            test->test = names[map_get(&store->test_by_name, name_key(test->test))];
    llvm_session_rename_tests(reading, &store->test_by_name, names);
    for (size_t i = 0; i < store->tests.count; i++) /* even one that hit nothing is a test */
        reading->sink->add_coverage(reading->sink,
                                    &(Fragment){.test = names[i], .share = SHARE_TEST});
    free(names);
}

static bool read_object(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker;
    const Store *store = context;
    const StoredObject *object = &store->objects.items[index];
    InputNote note = {0};
    Reading reading = *store->closing;
    reading.input = input_open(object->notes->text, error);
    reading.counters_path = object->tests.count > 0 ? object->original->text : NULL;
    reading.note = &note;
    return reading.input &&
           input_finish(reading.input,
                        gcno_read_tests(&reading, object->original, &object->tests, error), error);
}

static int largest_first(const void *left, const void *right) {
    const StoredObject *a = left, *b = right;
    return ORDER_OF(b->size * (b->tests.count + 1), a->size * (a->tests.count + 1));
}

static bool close_store(void *state, Reading *reading, bool finish, Error *error) {
    Store *store = state;
    store->closing = reading;
    if (finish)
        name_tests(store, reading);
    if (finish && store->without_build)
        notices_add(reading->notices, &unknown_objects, 1, "%s", store->without_build->text);
    VECTOR_SORT(&store->objects, largest_first);
    bool ok = finish && parallel_for((Workers){.jobs = reading->jobs}, NULL, store->objects.count,
                                     read_object, store, error);
    VECTOR_EACH (StoredObject, object, &store->objects)
        VECTOR_FREE(&object->tests);
    VECTOR_FREE(&store->objects);
    VECTOR_FREE(&store->tests);
    map_free(&store->object_by_key);
    map_free(&store->stamps);
    map_free(&store->test_by_name);
    arena_free(&store->arena);
    pthread_mutex_destroy(&store->lock);
    free(store);
    return ok;
}

static const JointSteps steps = {open_store, close_store};

const InputFormat test_data_format = {"covlap-run", TEST_DATA_SUFFIX, test_file_recognise,
                                      read_test_data, &steps};
