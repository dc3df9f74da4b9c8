#include "run/ctest_list.h"

#include "base/file.h"
#include "base/json.h"
#include "base/limits.h"

/* A call in a CMake file, and the call that led to it. Both indices count from 1. */
typedef struct {
    uint64_t file, line, parent;
} Call;

typedef struct {
    JsonReader *json;
    Arena *arena;
    VECTOR(Str) files;
    VECTOR(Call) calls;
    Buffer properties, value;
} Parser;

static bool is(Str key, const char *word) {
    return str_equal(key, str_from(word));
}

/* Appends each string, number and truth in a value, with a NUL after it. */
static void flatten(JsonReader *json, Buffer *out) {
    Str key;
    switch (json_peek(json)) {
    case JSON_ARRAY:
        for (json_enter_array(json); json_next_item(json);)
            flatten(json, out);
        return;
    case JSON_OBJECT:
        for (json_enter_object(json); json_next_key(json, &key);)
            flatten(json, out);
        return;
    case JSON_BOOL:
        buffer_add_text(out, json_read_bool(json) ? "true" : "false");
        break;
    case JSON_NULL:
        json_skip(json);
        break;
    default:
        buffer_add(out, json_read_scalar(json));
    }
    buffer_add_byte(out, '\0');
}

static Str read_list(Parser *parser) {
    parser->value.size = 0;
    flatten(parser->json, &parser->value);
    return arena_copy(parser->arena, buffer_str(&parser->value));
}

static void read_property(Parser *parser, CTestTest *test) {
    Str key, name = STR(""), value = STR("");
    for (json_enter_object(parser->json); json_next_key(parser->json, &key);)
        if (is(key, "name"))
            name = arena_copy(parser->arena, json_read_string(parser->json));
        else
            value = read_list(parser);
    if (is(name, "WORKING_DIRECTORY")) {
        const char *real = file_real_path(parser->arena, value.data);
        test->file.folder = str_from(real ? real : value.data);
    } else if (is(name, "ENVIRONMENT")) {
        test->file.environment = value;
    } else if (is(name, "FIXTURES_REQUIRED")) {
        test->file.fixtures_needed = value;
    } else if (is(name, "FIXTURES_SETUP")) {
        test->file.fixtures_set_up = value;
    } else if (is(name, "FIXTURES_CLEANUP")) {
        test->file.fixtures_cleaned_up = value;
    } else if (is(name, "DEPENDS")) {
        test->depends = value;
    }
    test->disabled |= is(name, "DISABLED");
    test->judged_as_whole |= str_ends_with(name, STR("_REGULAR_EXPRESSION")) ||
                             is(name, "WILL_FAIL") || is(name, "SKIP_RETURN_CODE") ||
                             is(name, "TIMEOUT_AFTER_MATCH");
    /* These follow the last run's times, and which tests were selected. */
    if (!is(name, "COST") && !is(name, "DEPENDS")) {
        buffer_add(&parser->properties, (Str){name.data, name.size + 1});
        buffer_add(&parser->properties, value);
    }
}

/* Until the calls are known, `line` holds the index of the test's, from 1. */
static CTestTest read_test(Parser *parser) {
    JsonReader *json = parser->json;
    CTestTest test = {0};
    Str key;
    parser->properties.size = 0;
    for (json_enter_object(json); json_next_key(json, &key);)
        if (is(key, "name"))
            test.file.name = test.name = arena_copy(parser->arena, json_read_string(json));
        else if (is(key, "command"))
            test.program = (test.file.command = read_list(parser)).data;
        else if (is(key, "backtrace"))
            test.file.line = json_read_u64(json) + 1;
        else if (is(key, "properties"))
            for (json_enter_array(json); json_next_item(json);)
                read_property(parser, &test);
        else
            json_skip(json);
    test.properties = arena_copy(parser->arena, buffer_str(&parser->properties));
    return test;
}

static Call read_call(JsonReader *json) {
    Call call = {0};
    Str key;
    for (json_enter_object(json); json_next_key(json, &key);)
        if (is(key, "file"))
            call.file = json_read_u64(json) + 1;
        else if (is(key, "line"))
            call.line = json_read_u64(json);
        else if (is(key, "parent"))
            call.parent = json_read_u64(json) + 1;
        else
            json_skip(json);
    return call;
}

static void read_calls(Parser *parser) {
    JsonReader *json = parser->json;
    Str key;
    for (json_enter_object(json); json_next_key(json, &key);)
        if (is(key, "files"))
            for (json_enter_array(json); json_next_item(json);)
                VECTOR_PUSH(&parser->files, arena_copy(parser->arena, json_read_string(json)));
        else if (is(key, "nodes"))
            for (json_enter_array(json); json_next_item(json);)
                VECTOR_PUSH(&parser->calls, read_call(json));
        else
            json_skip(json);
}

/* The outermost call, since the inner ones lie in helpers that all tests share. */
static void place_test(const Parser *parser, TestFile *test) {
    uint64_t next = test->line;
    test->line = 0;
    for (size_t steps = 0; next > 0 && next <= parser->calls.count && steps < parser->calls.count;
         steps++) {
        const Call *call = &parser->calls.items[next - 1];
        if (call->line > 0 && call->file > 0 && call->file <= parser->files.count) {
            test->source = parser->files.items[call->file - 1];
            test->line = call->line;
        }
        next = call->parent;
    }
}

bool ctest_list_read(const char *path, CTestTests *tests, Arena *arena, Error *error) {
    Buffer printed = {0};
    if (!file_read(path, LIMIT_WHOLE_INPUT_BYTES, &printed, error)) {
        buffer_free(&printed);
        return false;
    }
    /* The scripts that CTest reads may print before it does. */
    Str all = buffer_str(&printed);
    Input *input = input_from_memory(str_drop(all, str_find(all, STR("{\n  \"backtraceGraph\""))),
                                     "CTest's list of tests");
    Parser parser = {json_reader_open(input), arena, .files = {0}};
    Str key;
    if (json_peek(parser.json) == JSON_OBJECT) {
        for (json_enter_object(parser.json); json_next_key(parser.json, &key);)
            if (is(key, "backtraceGraph"))
                read_calls(&parser);
            else if (is(key, "tests"))
                for (json_enter_array(parser.json); json_next_item(parser.json);)
                    VECTOR_PUSH(tests, read_test(&parser));
            else
                json_skip(parser.json);
    }
    VECTOR_EACH (CTestTest, test, tests)
        place_test(&parser, &test->file);
    bool ok = input_finish(input, json_reader_close(parser.json, error), error);
    buffer_free(&printed);
    VECTOR_FREE(&parser.files);
    VECTOR_FREE(&parser.calls);
    buffer_free(&parser.properties);
    buffer_free(&parser.value);
    return ok;
}
