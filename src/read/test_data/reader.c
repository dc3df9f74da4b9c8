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
#include "read/test_data/freshness.h"
#include "read/test_data/secrets.h"
#include "read/test_data/test_name.h"

static const NoticeKind stale_test = {
    "stale-test", "tests ran before the last build; their stale counts are not used",
    "run them again, or delete the folder", NOTICE_FAILS_GATES};
static const NoticeKind unknown_objects = {
    "unknown-objects", "test data knows only the code that its tests linked or started",
    "add the rest of the build with --notes BUILD, or for LLVM --binary BUILD",
    NOTICE_FAILS_TOTAL_GATES};
static const NoticeKind edited_source = {
    "edited-source",
    "sources were edited after their tests ran, so counts may be on the wrong lines",
    "build and run the tests again", NOTICE_FAILS_GATES};

typedef struct {
    const Name *notes, *original; /* the first may be a copy of the second */
    uint64_t size;
    TestCounterList tests;
} StoredObject;

typedef struct {
    const Name *working_name; /* unique to its key */
    StoredTest about;
    const Name *file, *build;
    uint64_t key;
} KnownTest;

typedef struct {
    pthread_mutex_t lock; /* for all of it */
    Arena arena;
    Str host;
    Secrets secrets;
    Freshness freshness;
    Map edited; /* the sources that have had their notice */
    VECTOR(StoredObject) objects;
    Map object_by_key;
    Map stamps; /* by path */
    VECTOR(KnownTest) tests;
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
    Arena arena;
    const Name *shown_path;
    const Name *rebuilt; /* a program or notes that the test did not run with */
    VECTOR(const Name *) edited;
} Visit;

static void *open_store(const Reading *reading, const FoundPrograms *programs) {
    (void)reading, (void)programs;
    Store *store = allocate_zeroed(1, sizeof *store);
    pthread_mutex_init(&store->lock, NULL);
    pthread_mutex_init(&store->freshness.lock, NULL);
    secrets_learn_environment(&store->secrets);
    store->host = this_host(&store->arena);
    return store;
}

static Built check_built(Visit *visit, Str original, uint64_t copy) {
    Built built = freshness_check(&visit->store->freshness, visit->reading, visit->folder,
                                  visit->file.host, original, copy);
    if (built.rebuilt && !visit->rebuilt)
        visit->rebuilt = built.original;
    if (built.edited)
        VECTOR_PUSH(&visit->edited, built.edited);
    return built;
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

/* The object as it is now, or NULL if it has no notes. */
static StoredObject *find_object(Visit *visit, const LinkedObject *linked) {
    Store *store = visit->store;
    visit->path.size = 0;
    buffer_add(&visit->path, linked->stem);
    buffer_add_text(&visit->path, ".gcno");
    Built built = check_built(visit, buffer_str(&visit->path), linked->copy);
    const Name *original = built.original, *notes = original;
    bool earlier = visit->reading->options->earlier_build;
    size_t wanted = (size_t)linked->stamp + 1, stamp = stamp_of(store, original);
    bool follows_tree = visit->follows_tree || (built.rebuilt && !earlier);
    if (earlier || stamp == NO_FILE || (stamp != wanted && !follows_tree)) {
        /* A reproducible build keeps its stamp, so the copy comes first. */
        notes = stamp_of(store, built.copy) != NO_FILE || stamp != wanted ? built.copy : original;
        stamp = stamp_of(store, notes);
    }
    if (stamp != wanted && !visit->rebuilt)
        visit->rebuilt = original;
    if (built.rebuilt && notes == built.copy)
        return NULL;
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

static const Name *name_or_null(const Visit *visit, Str text) {
    return text.size > 0 ? name_intern(visit->reading->names, text) : NULL;
}

/* Of several runs of one test, the worst verdict holds, and the first file describes it. */
static void add_run(KnownTest *known, const KnownTest *run) {
    TestVerdict verdict = GREATER(known->about.verdict, run->about.verdict);
    bool lost_counts = known->about.lost_counts || run->about.lost_counts;
    if (name_compare(run->file, known->file) < 0)
        *known = *run;
    known->about.verdict = verdict;
    known->about.lost_counts = lost_counts;
}

/* Tests may turn out to share a name, so until the end each has one with its key in it. */
static const Name *add_test(Visit *visit) {
    Store *store = visit->store;
    const TestFile *file = &visit->file;
    visit->path.size = 0;
    buffer_format(&visit->path, "%016" PRIx64 "\n", file->key);
    KnownTest test = {name_or_null(visit, buffer_str(&visit->path)),
                      {name_or_null(visit, file->name), name_or_null(visit, file->command),
                       name_or_null(visit, file->folder), name_or_null(visit, file->environment),
                       name_or_null(visit, file->source), (uint32_t)file->line,
                       (TestVerdict)file->verdict, file->flags & TEST_MASKED,
                       file->loss.size > 0 || file->verdict == VERDICT_KILLED},
                      visit->shown_path,
                      name_or_null(visit, file->build),
                      file->key};
    size_t index = map_index(&store->test_by_name, name_key(test.working_name), store->tests.count);
    if (index == store->tests.count)
        VECTOR_PUSH(&store->tests, test);
    add_run(&store->tests.items[index], &test);
    return test.working_name;
}

static void notice_edits(const Visit *visit) {
    Map *edited = &visit->store->edited;
    VECTOR_EACH (const Name *const, source, &visit->edited) {
        size_t next = edited->count;
        if (map_index(edited, name_key(*source), next) == next)
            notices_add(visit->reading->notices, &edited_source, 1, "%s", (*source)->text);
    }
}

/* Returns the test's working name, or NULL if its counts are not to be used. One object that was
 * rebuilt spoils them all, since it may have changed what the others did. */
static const Name *add_objects(Visit *visit) {
    const TestFile *file = &visit->file;
    size_t *places = ARENA_NEW(&visit->arena, size_t, file->objects.count);
    for (size_t i = 0; i < file->objects.count; i++) {
        const StoredObject *object = find_object(visit, &file->objects.items[i]);
        places[i] = object ? (size_t)(object - visit->store->objects.items) : 0;
    }
    if (file->name.size == 0 || visit->reading->options->ignore_counters)
        return NULL;
    if (visit->rebuilt) {
        visit->reading->note->outcome = INPUT_STALE;
        notices_add(visit->reading->notices, &stale_test, 1, "%.*s: %s was built again",
                    STR_SHOWN(file->name), visit->rebuilt->text);
        return NULL;
    }
    notice_edits(visit);
    const Name *test = add_test(visit);
    for (size_t i = 0; i < file->objects.count; i++) {
        Str counters = arena_copy(&visit->store->arena, file->objects.items[i].counters);
        VECTOR_PUSH(&visit->store->objects.items[places[i]].tests, (TestCounters){test, counters});
    }
    return test;
}

static void add_programs(Visit *visit) {
    const LlvmProfiles *profiles = &visit->file.profiles;
    bool earlier = visit->reading->options->earlier_build;
    VECTOR_EACH (const LinkedProgram, program, &visit->file.programs) {
        Built built = check_built(visit, program->path, program->copy);
        bool in_tree = (visit->follows_tree || (built.rebuilt && !earlier)) &&
                       is_regular_file(built.original->text);
        const Name *found = in_tree ? built.original : built.copy;
        if (in_tree || !built.rebuilt)
            llvm_session_add_program(visit->reading, found);
        if (profiles->count > 0 && !llvm_program_may_own(found->text, profiles))
            visit->rebuilt = built.original;
    }
}

/* Version 1 masked nothing, not even in the file's name. */
static void mask_secrets(Visit *visit) {
    TestFile *file = &visit->file;
    Str name = file->name;
    test_file_mask(file, &visit->store->secrets, &visit->arena);
    if (file->version == 1 && file->command.size > 0)
        file->name = test_name_from_command(file->command, &visit->arena);
    Str path = str_from(input_name(visit->reading->input));
    if (!str_equal(name, file->name)) {
        path = str_from(keyed_path(&visit->path, visit->folder, file->name, 0, TEST_DATA_SUFFIX));
        visit->reading->note->path = name_intern(visit->reading->names, path);
    }
    visit->shown_path = name_intern(visit->reading->names, path);
}

static bool lacks_its_build(const TestFile *file, const ReadOptions *options) {
    return file->build.size == 0 && !options->earlier_build &&
           ((file->objects.count > 0 && options->notes_dirs.count == 0) ||
            (file->profiles.count > 0 && options->binaries.count == 0));
}

static bool read_test_data(Reading *reading, Error *error) {
    Store *store = reading_state(reading, &test_data_format);
    Visit visit = {store, reading, .folder = path_folder(str_from(input_name(reading->input)))};
    const TestFile *file = &visit.file;
    bool ok = test_file_read(reading->input, &visit.file, error);
    if (ok) {
        visit.follows_tree = !reading->options->earlier_build && str_equal(file->host, store->host);
        mask_secrets(&visit);
        add_programs(&visit);
        pthread_mutex_lock(&store->lock);
        const Name *test = add_objects(&visit);
        if (lacks_its_build(file, reading->options) &&
            (!store->without_build || name_compare(visit.shown_path, store->without_build) < 0))
            store->without_build = visit.shown_path;
        pthread_mutex_unlock(&store->lock);
        if (test)
            llvm_session_add_profiles(reading, &file->profiles, test);
        test_file_notices(file, reading->notices);
    }
    test_file_free(&visit.file);
    VECTOR_FREE(&visit.edited);
    buffer_free(&visit.path);
    arena_free(&visit.arena);
    return ok;
}

typedef enum { BY_BUILD, BY_FOLDER, BY_VARIABLES, BY_KEY } Distinction;

/* What the test has that is not the same for all of its name. */
static void add_own_variables(Buffer *out, const Store *store, const KnownTest *test) {
    size_t start = out->size;
    for (Str own, rest = name_str(test->about.environment); str_next_field(&rest, '\0', &own);) {
        bool shared = true;
        for (size_t i = 0; i < store->tests.count && shared; i++) {
            const StoredTest *other = &store->tests.items[i].about;
            shared = other->name != test->about.name ||
                     str_contains(name_str(other->environment), (Str){own.data, own.size + 1});
        }
        if (!shared)
            buffer_format(out, "%s%.*s", out->size > start ? " " : "", STR_SHOWN(own));
    }
}

static const Name *distinguished(const Store *store, const KnownTest *test, Distinction how,
                                 NamePool *pool) {
    const Name *place = how == BY_BUILD ? test->build : test->about.folder;
    Buffer detail = {0}, name = {0};
    if (how == BY_KEY)
        buffer_format(&detail, "%08" PRIx64, test->key >> 32);
    else if (how == BY_VARIABLES)
        add_own_variables(&detail, store, test);
    else if (place)
        buffer_format(&detail, "in %.*s", STR_SHOWN(path_base_name(name_str(place))));
    buffer_add(&name, name_str(test->about.name));
    if (detail.size > 0)
        buffer_format(&name, " (%s)", buffer_text(&detail));
    const Name *result = name_intern(pool, buffer_str(&name));
    buffer_free(&detail);
    buffer_free(&name);
    return result;
}

static Map count_names(const Name *const *names, size_t count) {
    Map counts = {0};
    for (size_t i = 0; i < count; i++)
        map_set(&counts, name_key(names[i]), map_index(&counts, name_key(names[i]), 0) + 1);
    return counts;
}

/* Each test of a name that others have gets the first distinction that is its alone. */
static const Name **final_names(const Store *store, NamePool *pool) {
    size_t count = store->tests.count;
    const Name **names = allocate(count, sizeof *names), **tried = allocate(count, sizeof *tried);
    for (size_t i = 0; i < count; i++)
        names[i] = store->tests.items[i].about.name;
    for (Distinction how = BY_BUILD; how <= BY_KEY; how++) {
        Map before = count_names(names, count);
        for (size_t i = 0; i < count; i++)
            tried[i] = map_get(&before, name_key(names[i])) == 1
                           ? names[i]
                           : distinguished(store, &store->tests.items[i], how, pool);
        Map after = count_names(tried, count);
        for (size_t i = 0; i < count; i++)
            names[i] = map_get(&after, name_key(tried[i])) == 1 ? tried[i] : names[i];
        map_free(&before);
        map_free(&after);
    }
    free(tried);
    return names;
}

static int order_tests(const void *left, const void *right) {
    return name_compare(((const KnownTest *)left)->about.name,
                        ((const KnownTest *)right)->about.name);
}

static void name_tests(Store *store, const Reading *reading) {
    const Name **names = final_names(store, reading->names);
    VECTOR_EACH (StoredObject, object, &store->objects)
        VECTOR_EACH (TestCounters, test, &object->tests)
            test->test = names[map_get(&store->test_by_name, name_key(test->test))];
    llvm_session_rename_tests(reading, &store->test_by_name, names);
    for (size_t i = 0; i < store->tests.count; i++)
        store->tests.items[i].about.name = names[i];
    VECTOR_SORT(&store->tests, order_tests);
    VECTOR_EACH (const KnownTest, test, &store->tests)
        reading->sink->add_test(reading->sink, &test->about);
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
    map_free(&store->edited);
    freshness_free(&store->freshness);
    secrets_free(&store->secrets);
    map_free(&store->test_by_name);
    arena_free(&store->arena);
    pthread_mutex_destroy(&store->lock);
    free(store);
    return ok;
}

static const JointSteps steps = {open_store, close_store};

const InputFormat test_data_format = {"covlap-run", TEST_DATA_SUFFIX, test_file_recognise,
                                      read_test_data, &steps};
