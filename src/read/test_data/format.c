#include "read/test_data/format.h"

#include <endian.h>

#include <inttypes.h>

#include <unistd.h>
#include <zlib.h>

#include "base/limits.h"
#include "base/number.h"
#include "base/output.h"
#include "base/path.h"
#include "read/gcov/packed.h"

#define TEST_MAGIC "covlap test data "

enum { VERSION = 1, SHOWN_IN_FILE_NAME = 60 };

enum {
    FIELD_NAME = 'n',
    FIELD_COMMAND = 'c',
    FIELD_FOLDER = 'f',
    FIELD_HOST = 'h',
    FIELD_BUILD = 'b',
    FIELD_LOSS = 'l',
    FIELD_IDLENESS = 'i',
    FIELD_OBJECT = 'o',
    FIELD_PROFILE = 'r',
    FIELD_PROGRAM = 'p',

    FIELD_END = 'e',
};

static const NoticeKind lost_counts = {
    "test-lost-counts", "tests lost some or all of their counts",
    "a process writes its counts only when it returns from main or calls exit", NOTICE_FAILS_GATES};
static const NoticeKind no_counts = {
    "test-without-counts", "tests wrote no counts",
    "build with --coverage, -fprofile-instr-generate -fcoverage-mapping or -C instrument-coverage",
    NOTICE_EXPECTED};

void test_file_notices(const TestFile *file, Notices *notices) {
    notices_add(notices, &lost_counts, file->loss.size > 0, "%.*s: %.*s", STR_SHOWN(file->name),
                STR_SHOWN(file->loss));
    notices_add(notices, &no_counts, file->idleness.size > 0, "%.*s: %.*s", STR_SHOWN(file->name),
                STR_SHOWN(file->idleness));
}

bool test_file_recognise(Str head) {
    return str_starts_with(head, STR(TEST_MAGIC));
}

static bool take_sized(Str *rest, Str *bytes) {
    uint64_t size;
    if (!str_take_varint(rest, &size) || size > rest->size)
        return false;
    *bytes = str_take(*rest, (size_t)size);
    *rest = str_drop(*rest, bytes->size);
    return true;
}

static bool is_path(Str text) {
    return str_starts_with(text, STR("/")) && text.size <= LIMIT_PATH_BYTES &&
           str_find_byte(text, '\0') == STR_NOT_FOUND;
}

static bool add_object(TestFile *file, Str value) {
    LinkedObject object;
    uint64_t stamp;
    if (!take_sized(&value, &object.stem) || !is_path(object.stem) ||
        !str_take_varint(&value, &stamp) || stamp > UINT32_MAX || !packed_is_whole(value))
        return false;
    object.stamp = (uint32_t)stamp;
    object.counters = value;
    VECTOR_PUSH(&file->objects, object);
    return true;
}

static bool add_field(TestFile *file, char tag, Str value) {
    Str *text = tag == FIELD_NAME       ? &file->name
                : tag == FIELD_COMMAND  ? &file->command
                : tag == FIELD_FOLDER   ? &file->folder
                : tag == FIELD_HOST     ? &file->host
                : tag == FIELD_BUILD    ? &file->build
                : tag == FIELD_LOSS     ? &file->loss
                : tag == FIELD_IDLENESS ? &file->idleness
                                        : NULL;
    Strs *list = tag == FIELD_PROFILE   ? &file->profiles
                 : tag == FIELD_PROGRAM ? &file->programs

                                        : NULL;
    if (text != NULL)
        *text = value;
    else if (list != NULL)
        VECTOR_PUSH(list, value);
    else
        return tag == FIELD_OBJECT && add_object(file, value);
    if (tag == FIELD_BUILD || tag == FIELD_PROGRAM)
        return is_path(value);
    return tag == FIELD_PROFILE || value.size <= LIMIT_NAME_BYTES;
}

bool test_file_read(Input *input, TestFile *file, Error *error) {
    *file = (TestFile){0};
    Str all, line, rest;
    uint64_t version;
    if (!input_read_all(input, &all, error))
        return false;
    if (!str_cut(all, '\n', &line, &rest) || !str_strip_prefix(&line, STR(TEST_MAGIC)) ||
        !str_to_u64(line, &version))
        return FAIL_AT_BYTE(input, 0, error, "not a file that 'covlap run' wrote");
    if (version != VERSION)
        return FAIL_AT_BYTE(input, 0, error,
                            "test data of version %" PRIu64 "; this covlap reads version %d",
                            version, VERSION);
    for (;;) {
        uint64_t offset = all.size - rest.size;
        Str tag = str_take(rest, 1), value;
        rest = str_drop(rest, 1);
        if (!take_sized(&rest, &value))
            return FAIL_AT_BYTE(input, offset, error, "the file is cut short");
        if (tag.data[0] == FIELD_END)
            return rest.size == 0 ||
                   FAIL_AT_BYTE(input, offset, error, "more follows the end of the test");
        if (!add_field(file, tag.data[0], value))
            return FAIL_AT_BYTE(input, offset, error, "a field is damaged");
    }
}

static void put_sized(Buffer *out, Str bytes) {
    varint_add(out, bytes.size);
    buffer_add(out, bytes);
}

static void put_field(Buffer *out, char tag, Str value) {
    if (value.size == 0 && tag != FIELD_END)
        return;
    buffer_add_byte(out, tag);
    put_sized(out, value);
}

static void put_list(Buffer *out, char tag, const Strs *list) {
    VECTOR_EACH (const Str, value, list)
        put_field(out, tag, *value);
}

static void put_file(Buffer *out, const TestFile *file) {
    buffer_format(out, TEST_MAGIC "%d\n", VERSION);
    put_field(out, FIELD_NAME, file->name);
    put_field(out, FIELD_COMMAND, str_take(file->command, LIMIT_NAME_BYTES));
    put_field(out, FIELD_FOLDER, file->folder);
    put_field(out, FIELD_HOST, file->host);
    put_field(out, FIELD_BUILD, file->build);
    put_field(out, FIELD_LOSS, file->loss);
    put_field(out, FIELD_IDLENESS, file->idleness);
    put_list(out, FIELD_PROGRAM, &file->programs);

    Buffer value = {0};
    VECTOR_EACH (const LinkedObject, object, &file->objects) {
        value.size = 0;
        put_sized(&value, object->stem);

        varint_add(&value, object->stamp);
        buffer_add(&value, object->counters);
        put_field(out, FIELD_OBJECT, buffer_str(&value));
    }
    buffer_free(&value);
    put_list(out, FIELD_PROFILE, &file->profiles);
    put_field(out, FIELD_END, STR(""));
}

static void gzip(Buffer *out, Str plain) {
    enum { GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = (Bytef *)plain.data, .avail_in = (uInt)plain.size};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        out_of_memory();
    stream.avail_out = (uInt)deflateBound(&stream, plain.size);
    stream.next_out = (Bytef *)buffer_reserve(out, stream.avail_out);
    deflate(&stream, Z_FINISH);
    out->size += stream.total_out;
    deflateEnd(&stream);
}

bool test_file_write(const char *path, const TestFile *file, Error *error) {
    Buffer plain = {0}, packed = {0};
    put_file(&plain, file);
    bool ok = plain.size <= LIMIT_WHOLE_INPUT_BYTES ||
              FAIL(error, "%s: the test's counters are past the limit of %d MiB", path,
                   LIMIT_WHOLE_INPUT_BYTES >> 20);
    if (ok)
        gzip(&packed, buffer_str(&plain));
    ok = ok && output_replace(path, buffer_str(&packed), error);
    buffer_free(&plain);
    buffer_free(&packed);
    return ok;
}

void test_file_free(TestFile *file) {
    VECTOR_FREE(&file->objects);
    VECTOR_FREE(&file->profiles);
    VECTOR_FREE(&file->programs);
}

static uint64_t hash_pair(uint64_t first, Str second) {
    const uint64_t both[] = {htole64(first), htole64(str_hash(second))};
    return str_hash((Str){(const char *)both, sizeof both});
}

uint64_t test_file_key(const TestFile *file) {
    if (file->name.size == 0)
        return hash_pair(hash_pair(0, file->host), file->build);
    return file->command.size > 0 ? hash_pair(str_hash(file->folder), file->command)
                                  : str_hash(file->name);
}

/* The name is only for people; the key tells files apart, even where letter case does not. */
static void add_file_name(Buffer *out, Str name, uint64_t key) {
    for (size_t i = 0; i < LESSER(name.size, SHOWN_IN_FILE_NAME); i++) {
        char c = name.data[i];
        bool plain = is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
                     (i > 0 && (c == '.' || c == '-'));
        buffer_add_byte(out, (char)(plain ? c : '_'));
    }
    buffer_format(out, "-%016" PRIx64, key);
}

static void start_path(Buffer *out, Str folder) {
    out->size = 0;
    buffer_add(out, folder.size > 0 ? folder : STR("."));
    buffer_add_byte(out, '/');
}

const char *test_file_path(Buffer *out, Str folder, const TestFile *file) {
    start_path(out, folder);
    add_file_name(out, file->name.size > 0 ? file->name : STR("_build"), test_file_key(file));
    buffer_add_text(out, TEST_DATA_SUFFIX);
    return buffer_text(out);
}

const char *test_copy_path(Buffer *out, Str folder, Str host, Str original) {
    start_path(out, folder);
    buffer_add_text(out, "build/");
    add_file_name(out, path_base_name(original), hash_pair(str_hash(host), original));
    buffer_add_text(out, ".copy");
    return buffer_text(out);
}

Str this_host(Arena *arena) {
    char name[256] = "";
    gethostname(name, sizeof name - 1);
    return arena_copy(arena, str_from(name));
}
