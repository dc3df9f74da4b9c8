#include "read/test_data/format.h"

#include <endian.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/number.h"
#include "read/gcov/packed.h"

enum { MAX_NAME_IN_PATH = 60 };

static const NoticeKind lost_counts = {
    "test-lost-counts", "tests lost some or all of their counts",
    "a process writes its counts only when it returns from main or calls exit, and they are kept "
    "only if it inherits GCOV_PREFIX and LLVM_PROFILE_FILE",
    NOTICE_FAILS_GATES};
static const NoticeKind child_lost_counts = {
    "child-lost-counts",
    "tests passed, but started processes that ended or called exec without writing their counts, "
    "as a death test does; the lines that only those ran read as uncovered",
    "let such a process call exit; or __gcov_dump or __llvm_profile_write_file, before it ends or "
    "calls exec",
    NOTICE_ODD};
static const NoticeKind no_counts = {
    "test-without-counts", "tests wrote no counts",
    "build with --coverage, -fprofile-instr-generate -fcoverage-mapping or -C instrument-coverage",
    NOTICE_EXPECTED};
const NoticeKind unfinished_suite_notice = {
    "unfinished-run", "runs of a test suite were interrupted, so tests are missing or out of date",
    "run the whole suite again", NOTICE_FAILS_GATES};

void test_file_notices(const TestFile *file, Notices *notices) {
    Str name = file->name.size > 0 ? file->name : file->build;
    bool in_child = (file->flags & TEST_LOST_IN_CHILD) && file->verdict == VERDICT_PASSED;
    notices_add(notices, in_child ? &child_lost_counts : &lost_counts, file->loss.size > 0,
                "%.*s: %.*s", STR_SHOWN(name), STR_SHOWN(file->loss));
    notices_add(notices, &no_counts, file->idleness.size > 0, "%.*s: %.*s", STR_SHOWN(name),
                STR_SHOWN(file->idleness));
    if ((file->flags & SUITE_UNFINISHED) && file->repeat > 0)
        notices_add(notices, &unfinished_suite_notice, 1, "%.*s, run %" PRIu64, STR_SHOWN(name),
                    file->repeat);
    else if (file->flags & SUITE_UNFINISHED)
        notices_add(notices, &unfinished_suite_notice, 1, "%.*s", STR_SHOWN(name));
}

const TestField *test_field_at(size_t index) {
    static const TestField fields[] = {
        {'k', true, offsetof(TestFile, key)},
        {'D', true, offsetof(TestFile, definition)},
        {'V', true, offsetof(TestFile, other_variables)},
        {'n', false, offsetof(TestFile, name)},
        {'a', false, offsetof(TestFile, case_name)},
        {'c', false, offsetof(TestFile, command)},
        {'f', false, offsetof(TestFile, folder)},
        {'v', false, offsetof(TestFile, environment)},
        {'s', false, offsetof(TestFile, source)},
        {'t', true, offsetof(TestFile, line)},
        {'x', false, offsetof(TestFile, fixtures_needed)},
        {'y', false, offsetof(TestFile, fixtures_set_up)},
        {'z', false, offsetof(TestFile, fixtures_cleaned_up)},
        {'h', false, offsetof(TestFile, host)},
        {'w', false, offsetof(TestFile, root)},
        {'b', false, offsetof(TestFile, build)},
        {'S', false, offsetof(TestFile, state)},
        {'d', true, offsetof(TestFile, verdict)},
        {'u', true, offsetof(TestFile, flags)},
        {'j', true, offsetof(TestFile, repeat)},
        {'l', false, offsetof(TestFile, loss)},
        {'i', false, offsetof(TestFile, idleness)},
    };
    return index < COUNT_OF(fields) ? &fields[index] : NULL;
}

bool test_file_recognise(Str head) {
    return str_starts_with(head, STR(TEST_DATA_MAGIC));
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

static bool add_object(TestFile *file, Str value, bool has_copy) {
    LinkedObject object = {0};
    uint64_t stamp;
    if ((has_copy && !str_take_varint(&value, &object.copy)) || !take_sized(&value, &object.stem) ||
        !is_path(object.stem) || !str_take_varint(&value, &stamp) || stamp > UINT32_MAX ||
        !packed_is_whole(value))
        return false;
    object.stamp = (uint32_t)stamp;
    object.counters = value;
    VECTOR_PUSH(&file->objects, object);
    return true;
}

static bool add_program(TestFile *file, Str value, bool has_copy) {
    uint64_t copy = 0;
    if ((has_copy && !str_take_varint(&value, &copy)) || !is_path(value))
        return false;
    VECTOR_PUSH(&file->programs, (LinkedProgram){value, copy});
    return true;
}

static bool add_profile(TestFile *file, Str value) {
    VECTOR_PUSH(&file->profiles, (LlvmProfile){0});
    LlvmProfile *profile = &VECTOR_LAST(&file->profiles);
    uint64_t by_value;
    if (!take_sized(&value, &profile->build_id) || !str_take_varint(&value, &profile->names_hash) ||
        !str_take_varint(&value, &by_value))
        return false;
    profile->vectors_by_value = by_value;
    while (value.size > 0) {
        ProfiledFunction function = {0};
        if (!str_take_varint(&value, &function.name) || !str_take_varint(&value, &function.hash) ||
            !take_sized(&value, &function.counters) || function.counters.size % 8 != 0 ||
            !take_sized(&value, &function.bitmap))
            return false;
        VECTOR_PUSH(&profile->functions, function);
    }
    return true;
}

static bool add_plain_field(TestFile *file, char tag, Str value) {
    const TestField *field;
    for (size_t i = 0; (field = test_field_at(i)) != NULL && field->tag != tag; i++)
        continue;
    if (!field) /* a later release's, which may be skipped if it is a capital */
        return tag >= 'A' && tag <= 'Z';
    void *member = (char *)file + field->offset;
    if (field->is_number)
        return str_take_varint(&value, member) && value.size == 0 &&
               file->verdict <= VERDICT_KILLED && file->line <= LIMIT_LINE_NUMBER;
    *(Str *)member = value;
    return member == &file->build || member == &file->root ? is_path(value)
                                                           : value.size <= LIMIT_NAME_BYTES;
}

static bool add_field(TestFile *file, char tag, Str value) {
    Error ignored;
    switch (tag) {
    case FIELD_OBJECT_1:
    case FIELD_OBJECT:
        return add_object(file, value, tag == FIELD_OBJECT);
    case FIELD_PROGRAM_1:
    case FIELD_PROGRAM:
        return add_program(file, value, tag == FIELD_PROGRAM);
    case FIELD_PROFILE_1:
        return llvm_profiles_parse(value, "", &file->profiles, &ignored) == PROFILE_READ;
    case FIELD_PROFILE:
        return add_profile(file, value);
    default:
        return add_plain_field(file, tag, value);
    }
}

/* It had no key. In a CTest build, its command and folder only stood in for one. */
static void upgrade_version_1(TestFile *file) {
    file->key = file->name.size > 0 ? key_of_version_1(file->name, file->command, file->folder)
                                    : key_extend(key_extend(0, file->host), file->build);
    if (file->build.size > 0)
        file->command = STR("");
}

static bool parse_test_file(const Input *input, Str all, TestFile *file, Error *error) {
    Str line, rest;
    if (!str_cut(all, '\n', &line, &rest) || !str_strip_prefix(&line, STR(TEST_DATA_MAGIC)) ||
        !str_to_u64(line, &file->version))
        return FAIL_AT_BYTE(input, 0, error, "not a file that 'covlap run' wrote");
    if (file->version == 0 || file->version > TEST_DATA_VERSION)
        return FAIL_AT_BYTE(input, 0, error,
                            "test data of version %" PRIu64 "; this covlap reads versions 1 to %d",
                            file->version, TEST_DATA_VERSION);
    for (;;) {
        uint64_t offset = all.size - rest.size;
        Str tag = str_take(rest, 1), value;
        rest = str_drop(rest, 1);
        if (!take_sized(&rest, &value))
            return FAIL_AT_BYTE(input, offset, error, "the file is cut short");
        if (tag.data[0] == FIELD_END && file->version == 1)
            upgrade_version_1(file);
        if (tag.data[0] == FIELD_END)
            return rest.size == 0 ||
                   FAIL_AT_BYTE(input, offset, error, "more follows the end of the test");
        if (!add_field(file, tag.data[0], value))
            return FAIL_AT_BYTE(input, offset, error, "a field is damaged");
    }
}

bool test_file_read(Input *input, TestFile *file, Error *error) {
    *file = (TestFile){0};
    Str all;
    return input_read_all(input, &all, error) && parse_test_file(input, all, file, error);
}

bool test_file_load(const char *path, Arena *arena, TestFile *file) {
    *file = (TestFile){0};
    Error ignored;
    Str all;
    Input *input = input_open(path, &ignored);
    bool ok = input && input_read_all(input, &all, &ignored) &&
              parse_test_file(input, arena_copy(arena, all), file, &ignored);
    input_close(input);
    if (!ok)
        test_file_free(file);
    return ok;
}

void test_file_free(TestFile *file) {
    VECTOR_FREE(&file->objects);
    llvm_profiles_free(&file->profiles);
    VECTOR_FREE(&file->programs);
}

uint64_t key_extend(uint64_t key, Str text) {
    const uint64_t both[] = {htole64(key), htole64(str_hash(text))};
    return str_hash((Str){(const char *)both, sizeof both});
}

uint64_t key_of_version_1(Str name, Str command, Str folder) {
    return command.size > 0 ? key_extend(str_hash(folder), command) : str_hash(name);
}

/* The key tells files apart, even where letter case does not. */
const char *keyed_path(Buffer *out, Str folder, Str name, uint64_t key, const char *suffix) {
    out->size = 0;
    buffer_add(out, folder.size > 0 ? folder : STR("."));
    buffer_add_byte(out, '/');
    for (size_t i = 0; i < LESSER(name.size, MAX_NAME_IN_PATH); i++) {
        char c = name.data[i];
        bool plain = is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
                     (i > 0 && (c == '.' || c == '-'));
        buffer_add_byte(out, (char)(plain ? c : '_'));
    }
    buffer_format(out, "-%016" PRIx64 "%s", key, suffix);
    return buffer_text(out);
}

const char *test_file_path(Buffer *out, Str folder, const TestFile *file) {
    return keyed_path(out, folder, file->name.size > 0 ? file->name : STR("_build"), file->key,
                      TEST_DATA_SUFFIX);
}

Str this_host(Arena *arena) {
    char name[256] = "";
    gethostname(name, sizeof name - 1);
    return arena_copy(arena, str_from(name));
}
