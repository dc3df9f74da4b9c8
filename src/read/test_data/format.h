/* The files in the folder that `covlap run` fills. docs/test-data.md describes the layout, and
 * run/writer.c writes it. A field that older readers must not skip needs a new version. */
#ifndef COVLAP_READ_TEST_DATA_FORMAT_H
#define COVLAP_READ_TEST_DATA_FORMAT_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/input.h"
#include "base/notice.h"
#include "model/stored_test.h"
#include "read/llvm/profile.h"

#define TEST_DATA_SUFFIX ".covtest"
#define TEST_DATA_MAGIC "covlap test data "
#define COPIES_FOLDER "build"

enum { TEST_DATA_VERSION = 2 };

/* One object file that a test linked, or that a build holds. */
typedef struct {
    Str stem;       /* the absolute path of its notes, without .gcno */
    uint32_t stamp; /* as compiler_data_stamp gives it */
    Str counters;   /* read/gcov/packed.h */
    uint64_t copy;  /* read/test_data/copies.h; 0 in version 1 */
} LinkedObject;

/* A program or shared library with LLVM's coverage mapping. */
typedef struct {
    Str path; /* absolute */
    uint64_t copy;
} LinkedProgram;

enum {
    TEST_MASKED = 1,
    SUITE_UNFINISHED = 2,
    TEST_LEFT_PROCESSES = 4, /* as a fixture's server, whose counts other tests then add to */
    TEST_CARRIED_OVER = 8,   /* by --affected, from the build that it ran with */
    TEST_LOST_IN_CHILD = 16, /* its loss is only of a process that no run would have counted */
    TEST_ALL_EXITED = 32,    /* each of its instrumented processes was seen to write its counts */
    TEST_JUDGED_BY_OUTPUT = 64, /* as by TAP, so its status does not show that it passed */
    TEST_OUTPUT_SEEN = 128,     /* covlap read all of its standard output */
    TEST_PRINTED_FAILURE = 256, /* and found there what a TAP driver would not pass */
};

/* One test, or without a name the record of a suite and its build. All text is borrowed, and a
 * "list" has a NUL after each item. A zeroed one is empty. */
typedef struct {
    uint64_t version;
    uint64_t key; /* tells the tests of a folder apart, and is the same in another checkout */
    /* A hash of how its runner defines it: command, folder, variables and properties. It too is the
     * same in another checkout. */
    uint64_t definition;
    uint64_t
        other_variables; /* a hash of those that may have been set for it, and are not stored */
    Str name;
    Str case_name;   /* the framework's, if the test is one case of a program */
    Str command;     /* a list */
    Str folder;      /* where the command ran */
    Str environment; /* a list of the NAME=VALUE that its runner set */
    Str source;      /* the file that defines it */
    uint64_t line;
    Str fixtures_needed, fixtures_set_up, fixtures_cleaned_up; /* lists of CTest's names */
    Str host;
    Str root, build; /* absolute; the second only in a suite */
    Str state;       /* names the work tree and build that it ran with */
    uint64_t verdict, flags;
    uint64_t repeat;                /* its number under --repeat, else 0 */
    Str loss;                       /* why some counts are missing, or all */
    Str idleness;                   /* why it may rightly have none */
    VECTOR(LinkedObject) objects;   /* one may be listed again, and then adds */
    LlvmProfiles profiles;          /* these add, too */
    VECTOR(LinkedProgram) programs; /* that may have written those */
} TestFile;

/* The members that are plain text or one number. */
typedef struct {
    char tag;
    bool is_number;
    size_t offset;
} TestField;

/* NULL past the last. */
const TestField *test_field_at(size_t index);

enum {
    FIELD_OBJECT_1 = 'o',
    FIELD_PROFILE_1 = 'r',
    FIELD_PROGRAM_1 = 'p',
    FIELD_OBJECT = 'g',
    FIELD_PROFILE = 'q',
    FIELD_PROGRAM = 'm',
    FIELD_END = 'e',
};

bool test_file_recognise(Str head);
/* The result borrows from the input. Free it whatever the result. */
bool test_file_read(Input *input, TestFile *file, Error *error);
/* The same, for a result that borrows from the arena; false if there is no such test file. */
bool test_file_load(const char *path, Arena *arena, TestFile *file);
void test_file_free(TestFile *file);

static inline bool test_file_has_counts(const TestFile *file) {
    return file->objects.count + file->profiles.count > 0;
}

extern const NoticeKind unfinished_suite_notice;
/* Names a test that lost counts or has none, and a suite that was cut short. */
void test_file_notices(const TestFile *file, Notices *notices);

/* The same on every machine. */
uint64_t key_extend(uint64_t key, Str text);
/* The key that version 1 gave: `command` and `folder` count only if there is a command. */
uint64_t key_of_version_1(Str name, Str command, Str folder);

/* Replaces the buffer's contents with FOLDER/NAME-KEY.SUFFIX. The name is only for people. */
const char *keyed_path(Buffer *out, Str folder, Str name, uint64_t key, const char *suffix);
const char *test_file_path(Buffer *out, Str folder, const TestFile *file);

/* This machine's name. */
Str this_host(Arena *arena);

#endif
