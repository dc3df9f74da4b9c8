#include "run/replacement.h"

#include <unistd.h>

#include "base/file.h"
#include "run/identity.h"
#include "run/store.h"

static const NoticeKind replaced_test = {
    "replaced-test", "tests replaced others of the same name that may be different tests",
    "give each its own --name", NOTICE_EXPECTED};

static uint64_t key_with_other_variables(const TestFile *test) {
    return key_extend(test->key + test->other_variables, STR("other variables"));
}

void prefer_own_key(const Job *job, TestFile *test) {
    TestFile own = *test;
    own.key = key_with_other_variables(test);
    Buffer path = {0};
    if (!job->name && is_regular_file(test_file_path(&path, str_from(job->output), &own)))
        test->key = own.key;
    buffer_free(&path);
}

/* Whatever the order of its objects and functions. */
static uint64_t hash_of_counts(const TestFile *test) {
    uint64_t sum = 0;
    VECTOR_EACH (const LinkedObject, object, &test->objects)
        sum += key_extend(object->stamp, object->counters);
    VECTOR_EACH (const LlvmProfile, profile, &test->profiles)
        VECTOR_EACH (const ProfiledFunction, function, &profile->functions)
            sum += key_extend(function->name, function->counters);
    return sum;
}

static bool has_same_build(const TestFile *a, const TestFile *b) {
    VECTOR_EACH (const LinkedObject, object, &a->objects)
        VECTOR_EACH (const LinkedObject, other, &b->objects)
            if (str_equal(object->stem, other->stem) && object->stamp != other->stamp)
                return false;
    VECTOR_EACH (const LlvmProfile, profile, &a->profiles)
        VECTOR_EACH (const LlvmProfile, other, &b->profiles)
            if (profile->names_hash == other->names_hash &&
                str_equal(profile->build_id, other->build_id))
                return true;
    return a->profiles.count + b->profiles.count == 0;
}

void avoid_replacing_another(const Job *job, TestFile *test, Arena *arena) {
    Buffer path = {0};
    TestFile earlier = {0};
    if (!job->name &&
        test_file_load(test_file_path(&path, str_from(job->output), test), arena, &earlier)) {
        bool same_folder = str_equal(earlier.folder, test->folder);
        bool differs = same_folder && hash_of_counts(&earlier) != hash_of_counts(test) &&
                       has_same_build(&earlier, test);
        if (differs && earlier.other_variables != test->other_variables)
            test->key = key_with_other_variables(test);
        else if (differs && (test->flags & TEST_MASKED))
            notices_add(job->notices, &replaced_test, 1, "%.*s: what is masked may differ",
                        STR_SHOWN(test->name));
        else if (!same_folder && is_folder(arena_copy(arena, earlier.folder).data))
            notices_add(job->notices, &replaced_test, 1, "%.*s: the other ran in %.*s",
                        STR_SHOWN(test->name), STR_SHOWN(earlier.folder));
    }
    test_file_free(&earlier);
    buffer_free(&path);
}

void notice_other_variables(const Job *job, const TestFile *test, Arena *arena) {
    Buffer path = {0};
    TestFile earlier = {0};
    if (!job->name &&
        test_file_load(test_file_path(&path, str_from(job->output), test), arena, &earlier) &&
        earlier.other_variables != test->other_variables)
        notices_add(job->notices, &replaced_test, 1, "%.*s: the other ran with other variables",
                    STR_SHOWN(runner_name(test)));
    test_file_free(&earlier);
    buffer_free(&path);
}

static void retire_file(void *context, const char *folder, uint64_t repeat) {
    Arena arena = {0};
    const char *path = arena_format(&arena, "%s/%s", folder, (const char *)context).data;
    TestFile file;
    if (test_file_load(path, &arena, &file) && (file.version == 1 || file.repeat == repeat) &&
        unlink(path) == 0) {
        store_sweep(folder);
        rmdir(folder);
    }
    test_file_free(&file);
    arena_free(&arena);
}

void retire_other_runs(const Job *job, const char *file_name) {
    job_each_other_run(job, retire_file, (void *)file_name);
}

void retire_version_1(const Job *job, Arena *arena) {
    const char *path = test_path_in_version_1(job, job->output, arena);
    TestFile file;
    if (test_file_load(path, arena, &file) && file.version == 1)
        unlink(path);
    test_file_free(&file);
}
