/* The files in the folder that `covlap run` fills, in both directions. docs/tests.md describes the
 * layout; a change to it needs a new version. */
#ifndef COVLAP_READ_TEST_DATA_FORMAT_H
#define COVLAP_READ_TEST_DATA_FORMAT_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/input.h"
#include "base/notice.h"
#include "base/vector.h"

#define TEST_DATA_SUFFIX ".covtest"

/* One object file that a test linked, or that a build holds. */
typedef struct {
    Str stem; /* the absolute path of its notes, without .gcno */

    uint32_t stamp; /* as compiler_data_stamp gives it */
    Str counters;   /* read/gcov/packed.h */
} LinkedObject;

typedef VECTOR(Str) Strs;

/* One test, or without a name one CTest build. All text is borrowed. A zeroed one is empty. */
typedef struct {
    Str name;
    Str command; /* only if the name is a default, which other commands may share */
    Str folder;  /* likewise: where the command ran */
    Str host;
    Str build;                    /* the folder that --ctest named, for its tests too */
    Str loss;                     /* why some counts are missing, or all */
    Str idleness;                 /* why it may rightly have none */
    VECTOR(LinkedObject) objects; /* one may be listed again, and then adds */
    Strs profiles;                /* the bytes of LLVM's raw profiles */
    Strs programs;                /* absolute paths of programs that may have written those */

} TestFile;

bool test_file_recognise(Str head);
/* The result borrows from the input. Free it whatever the result. */
bool test_file_read(Input *input, TestFile *file, Error *error);
/* Replaces the file in one step. */
bool test_file_write(const char *path, const TestFile *file, Error *error);
void test_file_free(TestFile *file);

/* Names a test that lost counts, or has none. */
void test_file_notices(const TestFile *file, Notices *notices);

/* Tells apart the tests of one folder. */
uint64_t test_file_key(const TestFile *file);
/* Both replace the buffer's contents. */
const char *test_file_path(Buffer *out, Str folder, const TestFile *file);
/* Where the folder keeps its copy of notes, or of a program's coverage mapping. */
const char *test_copy_path(Buffer *out, Str folder, Str host, Str original);

/* This machine's name. */
Str this_host(Arena *arena);

#endif
