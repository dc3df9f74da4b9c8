#include <math.h>

#include "base/json.h"
#include "base/limits.h"
#include "support.h"

Test(json, values_are_written_exactly) {
    Buffer out = {0};
    JsonWriter *writer = json_writer_open(&out, false);
    json_begin_array(writer);
    json_write_u64(writer, UINT64_MAX);
    json_write_i64(writer, INT64_MIN);
    json_write_real(writer, 0.1);
    json_write_real(writer, NAN);
    json_write_bool(writer, true);
    json_write_string(writer, STR("\"\0\xff"));
    json_end_array(writer);
    json_writer_close(writer);
    EXPECT_WRITTEN(&out, "[18446744073709551615,-9223372036854775808,0.1,null,true,"
                         "\"\\\"\\u0000\xef\xbf\xbd\"]\n");
}

/* Some texts are longer than the chunks that the parser is fed. */
static Str random_text(uint64_t *seed, Buffer *text) {
    text->size = 0;
    uint32_t most = random_below(seed, 100) == 0 ? 100000 : 30;
    for (uint32_t left = random_below(seed, most); left > 0; left--)
        buffer_add_byte(text, (char)random_below(seed, 128));
    return buffer_str(text);
}

Test(json, what_is_written_reads_back) {
    enum { ITEMS = 500 };
    Buffer out = {0}, text = {0};
    JsonWriter *writer = json_writer_open(&out, true);
    json_begin_array(writer);
    for (uint64_t i = 0, seed = 1; i < ITEMS; i++) {
        json_write_string(writer, random_text(&seed, &text));
        json_begin_object(writer);
        json_write_key(writer, "skipped");
        json_begin_array(writer);
        json_write_null(writer);
        json_end_array(writer);
        json_end_object(writer);
        json_write_u64(writer, seed);
    }
    json_end_array(writer);
    json_writer_close(writer);

    Input *input = input_from_memory(buffer_str(&out), "in");
    JsonReader *reader = json_reader_open(input);
    json_enter_array(reader);
    size_t matches = 0;
    for (uint64_t seed = 1; json_next_item(reader);) {
        matches += str_equal(json_read_string(reader), random_text(&seed, &text));
        json_skip(reader);
        matches += json_read_u64(reader) == seed;
    }
    Error error;
    cr_expect(json_reader_close(reader, &error), "%s", error.message);
    cr_expect_eq(matches, 2 * ITEMS);
    input_close(input);
    buffer_free(&out);
    buffer_free(&text);
}

/* Reads an object in which "n" is a count. */
static bool read_document(Str document, Error *error) {
    Input *input = input_from_memory(document, "in");
    JsonReader *reader = json_reader_open(input);
    json_enter_object(reader);
    for (Str key; json_next_key(reader, &key);) {
        if (str_equal(key, STR("n")))
            json_read_u64(reader);
        else
            json_skip(reader);
    }
    bool ok = json_reader_close(reader, error);
    input_close(input);
    return ok;
}

Test(json, the_first_failure_is_named_with_its_offset) {
    static const char *const cases[][2] = {
        {"[]", "in: byte 1: expected an object, found an array"},
        {"{\"n\":\"1\",\"n\":-1}", "in: byte 8: expected a number, found a string"},
        {"{\"n\":1.5}", "expected a count, found 1.5"},
        {"{\"n\":18446744073709551616}", "expected a count"},
        {"{\"n\":1,}", "in: byte 8: bad JSON"},
    };
    Error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert_not(read_document(str_from(cases[i][0]), &error), "%s", cases[i][0]);
        EXPECT_MESSAGE(&error, cases[i][1]);
    }
}

Test(json, a_document_cut_anywhere_is_refused) {
    Str document = STR("{\"a\": [true, {\"b\": \"\\u00e9\"}], \"n\": 12}");
    Error error;
    for (size_t size = 0; size <= document.size; size++)
        cr_expect_eq(read_document(str_take(document, size), &error), size == document.size);
}

Test(json, nesting_is_allowed_up_to_the_limit) {
    Error error;
    for (size_t depth = LIMIT_NESTING; depth <= LIMIT_NESTING + 1; depth++) {
        Buffer document = {0};
        buffer_add_text(&document, "{\"a\":");
        buffer_add_repeated(&document, '[', depth - 1);
        buffer_add_repeated(&document, ']', depth - 1);
        buffer_add_byte(&document, '}');
        cr_assert_eq(read_document(buffer_str(&document), &error), depth == LIMIT_NESTING);
        buffer_free(&document);
    }
    EXPECT_MESSAGE(&error, "limit");
}

static void describe_value(JsonReader *reader, Buffer *out) {
    Str key;
    JsonType type = json_peek(reader);
    buffer_format(out, " %d:", type);
    if (type == JSON_ARRAY)
        for (json_enter_array(reader); json_next_item(reader);)
            describe_value(reader, out);
    else if (type == JSON_OBJECT)
        for (json_enter_object(reader); json_next_key(reader, &key);)
            describe_value(reader, out);
    else if (type == JSON_BOOL)
        buffer_add_byte(out, json_read_bool(reader) ? 't' : 'f');
    else
        buffer_add(out, json_read_scalar(reader));
    buffer_add_byte(out, ';');
}

static bool describe(const Buffer *document, Buffer *out) {
    Error error;
    Input *input = input_from_memory(buffer_str(document), "in");
    JsonReader *reader = json_reader_open(input);
    out->size = 0;
    describe_value(reader, out);
    bool ok = json_reader_close(reader, &error);
    input_close(input);
    return ok;
}

/* With a space after each tuple, yajl reads them all. */
Test(json, tuples_read_alike_by_the_short_way) {
    static const char *const values[] = {
        "0",  "7",   "123456789", "1234567890", "true",     "false",
        "-1", "1.5", "[1]",       "{}",         "\"],[1\"", "1,1,1,1,1,1,1,1,1,1,1,1,1,1,1"};
    static const char *const faults[] = {"01", "tru", "truefalse",      "1true",
                                         "",   "1 1", "{\"a\":[1],[2]}"};
    Buffer documents[2] = {0}, described[2] = {0};
    for (uint64_t round = 0, seed = 1; round < 60; round++) {
        uint32_t tuples = round % 20 == 0 ? 9000 : 60, faulty = round % 2 ? 20 : tuples;
        documents[0].size = documents[1].size = 0;
        for (uint32_t i = 0; i < tuples; i++) {
            const char *first = values[random_below(&seed, COUNT_OF(values))];
            const char *second =
                i == faulty ? faults[round / 2 % COUNT_OF(faults)] : values[random_below(&seed, 6)];
            for (int spaced = 0; spaced < 2; spaced++)
                buffer_format(&documents[spaced], "%s[%s,%s]%s%s", i == 0 ? "[" : ",",
                              round % 3 ? "5" : first, second, spaced ? " " : "",
                              i + 1 == tuples ? "]" : "");
        }
        for (int spaced = 0; spaced < 2; spaced++)
            cr_assert_eq(describe(&documents[spaced], &described[spaced]), faulty == tuples);
        cr_assert(faulty < tuples ||
                  str_equal(buffer_str(&described[0]), buffer_str(&described[1])));
    }
    for (int spaced = 0; spaced < 2; spaced++) {
        buffer_free(&documents[spaced]);
        buffer_free(&described[spaced]);
    }
}
