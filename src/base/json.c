/* yajl pushes events at its caller. The reader queues those of one chunk and hands them out. */
#include "base/json.h"

#include <math.h>
#include <yajl/yajl_gen.h>
#include <yajl/yajl_parse.h>

#include "base/escape.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/vector.h"

enum { CHUNK_BYTES = 32 << 10 };

typedef struct {
    JsonType type; /* a key is a string; a closing bracket is JSON_END */
    uint32_t offset_in_chunk;
    uint32_t text_start, text_size; /* in `texts`; a small count has itself, and IS_SMALL */
} Token;

/* Coverage reports are mostly small counts, so these are not kept as text. */
#define IS_SMALL UINT32_MAX
enum { MAX_SMALL_DIGITS = 9 };

struct JsonReader {
    Input *input;
    yajl_handle parser;
    VECTOR(Token) tokens;
    size_t next;
    Buffer texts;
    Str chunk;
    size_t piece_start;      /* in the chunk, of what yajl was given last */
    char digits[U64_DIGITS]; /* of the last small count that was wanted as text */
    uint64_t chunk_offset, token_offset;
    size_t depth;
    bool is_array[LIMIT_NESTING + 1]; /* by depth */
    size_t stalled_bytes;             /* fed since the last token */
    bool at_end, failed;
    Error error;
};

static int queue(void *context, JsonType type, const void *text, size_t size) {
    JsonReader *reader = context;
    uint32_t offset = (uint32_t)(reader->piece_start + yajl_get_bytes_consumed(reader->parser));
    VECTOR_PUSH(&reader->tokens,
                (Token){type, offset, (uint32_t)reader->texts.size, (uint32_t)size});
    buffer_add(&reader->texts, (Str){text, size});
    return 1;
}

static int on_null(void *context) {
    return queue(context, JSON_NULL, NULL, 0);
}

static int on_bool(void *context, int value) {
    return queue(context, JSON_BOOL, "1", value ? 1 : 0);
}

static int on_number(void *context, const char *text, size_t size) {
    JsonReader *reader = context;
    uint32_t value = 0;
    bool is_small = size <= MAX_SMALL_DIGITS;
    for (size_t i = 0; is_small && i < size; i++) {
        is_small = is_digit(text[i]);
        value = value * 10 + (uint32_t)(text[i] - '0');
    }
    size_t end = (uintptr_t)text + size - (uintptr_t)reader->chunk.data;
    if (!is_small || end > reader->chunk.size) /* or it began in the chunk before */
        return queue(reader, JSON_NUMBER, text, size);
    VECTOR_PUSH(&reader->tokens, (Token){JSON_NUMBER, (uint32_t)end, value, IS_SMALL});
    return 1;
}

static int on_string(void *context, const unsigned char *text, size_t size) {
    return queue(context, JSON_STRING, text, size);
}

static int on_open(JsonReader *reader, JsonType type) {
    if (++reader->depth > LIMIT_NESTING)
        return 0;
    reader->is_array[reader->depth] = type == JSON_ARRAY;
    return queue(reader, type, NULL, 0);
}

static int on_object(void *context) {
    return on_open(context, JSON_OBJECT);
}

static int on_array(void *context) {
    return on_open(context, JSON_ARRAY);
}

static int on_close(void *context) {
    ((JsonReader *)context)->depth--;
    return queue(context, JSON_END, NULL, 0);
}

JsonReader *json_reader_open(Input *input) {
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_bool,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_string,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    JsonReader *reader = allocate_zeroed(1, sizeof *reader);
    reader->input = input;
    reader->parser = yajl_alloc(&callbacks, NULL, reader);
    yajl_config(reader->parser, yajl_allow_multiple_values, 1);
    yajl_config(reader->parser, yajl_dont_validate_strings, 1); /* paths are bytes */
    return reader;
}

bool json_reader_close(JsonReader *reader, Error *error) {
    bool ok = input_check(reader->input, error);
    if (ok && reader->failed) {
        *error = reader->error;
        ok = false;
    }
    yajl_free(reader->parser);
    VECTOR_FREE(&reader->tokens);
    buffer_free(&reader->texts);
    free(reader);
    return ok;
}

void json_reject(JsonReader *reader, const char *format, ...) {
    if (reader->failed)
        return;
    Buffer cause = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&cause, format, arguments);
    va_end(arguments);
    input_byte_error(reader->input, reader->token_offset, &reader->error, "%s",
                     buffer_text(&cause));
    buffer_free(&cause);
    reader->failed = true;
}

bool json_failed(const JsonReader *reader) {
    return reader->failed;
}

static void reject_syntax(JsonReader *reader, yajl_status status) {
    reader->token_offset =
        reader->chunk_offset +
        (reader->at_end ? 0 : reader->piece_start + yajl_get_bytes_consumed(reader->parser));
    if (status == yajl_status_client_canceled) {
        json_reject(reader, "JSON nested deeper than the limit of %d", LIMIT_NESTING);
        return;
    }
    unsigned char *cause = yajl_get_error(reader->parser, 0, NULL, 0);
    json_reject(reader, "bad JSON: %.*s", STR_SHOWN(str_trim(str_from((const char *)cause))));
    yajl_free_error(reader->parser, cause);
}

/* Queues `,[...]` if the chunk has one at that place with only small counts, true and false, and
 * gives the place after it. Otherwise it gives 0. */
static size_t take_tuple(JsonReader *reader, size_t at) {
    enum { MAX_VALUES = 16, MAX_BYTES = 2 + MAX_VALUES * (MAX_SMALL_DIGITS + 1) };
    const char *bytes = reader->chunk.data;
    if (reader->chunk.size - at < MAX_BYTES || bytes[at] != ',' || bytes[at + 1] != '[')
        return 0;
    VECTOR_RESERVE(&reader->tokens, reader->tokens.count + MAX_VALUES + 2);
    Token *first = reader->tokens.items + reader->tokens.count, *next = first;
    *next++ = (Token){JSON_ARRAY, (uint32_t)(at += 2), 0, 0};
    for (char after = ','; after != ']'; after = bytes[at++]) {
        size_t start = at;
        uint32_t value = 0;
        if (after != ',' || next > first + MAX_VALUES)
            return 0;
        for (; is_digit(bytes[at]) && at - start < MAX_SMALL_DIGITS; at++)
            value = value * 10 + (uint32_t)(bytes[at] - '0');
        if (at > start && (bytes[start] != '0' || at == start + 1))
            *next++ = (Token){JSON_NUMBER, (uint32_t)at, value, IS_SMALL};
        else if (memcmp(bytes + start, "true", 4) == 0)
            *next++ = (Token){JSON_BOOL, (uint32_t)(at += 4), 0, 1};
        else if (memcmp(bytes + start, "false", 5) == 0)
            *next++ = (Token){JSON_BOOL, (uint32_t)(at += 5), 0, 0};
        else
            return 0;
    }
    *next++ = (Token){JSON_END, (uint32_t)at, 0, 0};
    reader->tokens.count += (size_t)(next - first);
    return at;
}

/* LLVM's reports are mostly lists of tuples, on which yajl spends a call for every two or three
 * bytes. After one item of an array, more items leave its state as it is, so it need not see them.
 */
static yajl_status parse_around_tuples(JsonReader *reader) {
    yajl_status status = yajl_status_ok;
    bool cuts = true; /* until one falls into a string, which yajl would scan again each time */
    for (size_t at = 0; at < reader->chunk.size && status == yajl_status_ok;) {
        Str rest = str_drop(reader->chunk, at);
        size_t found = cuts ? str_find(rest, STR("],[")) : STR_NOT_FOUND;
        size_t size = found == STR_NOT_FOUND ? rest.size : found + 1;
        reader->piece_start = at;
        status = yajl_parse(reader->parser, (const unsigned char *)rest.data, size);
        at += size;
        cuts = status == yajl_status_ok && reader->tokens.count > 0 &&
               VECTOR_LAST(&reader->tokens).type == JSON_END &&
               VECTOR_LAST(&reader->tokens).offset_in_chunk == at;
        for (size_t end; cuts && reader->is_array[reader->depth] && (end = take_tuple(reader, at));)
            at = end;
    }
    return status;
}

static void parse_chunk(JsonReader *reader) {
    reader->tokens.count = reader->next = reader->texts.size = reader->piece_start = 0;
    buffer_add_byte(&reader->texts, '1'); /* the text of every `true` */
    /* yajl scans an unfinished token again with every chunk, so chunks grow with it. */
    Str chunk = input_peek(reader->input, GREATER(reader->stalled_bytes, CHUNK_BYTES));
    reader->chunk = chunk;
    reader->chunk_offset = input_offset(reader->input);
    reader->at_end = chunk.size == 0;
    yajl_status status =
        reader->at_end ? yajl_complete_parse(reader->parser) : parse_around_tuples(reader);
    input_skip(reader->input, chunk.size);
    reader->stalled_bytes = reader->tokens.count > 0 ? 0 : reader->stalled_bytes + chunk.size;
    if (status != yajl_status_ok)
        reject_syntax(reader, status);
    else if (reader->stalled_bytes >= LIMIT_LINE_BYTES)
        json_reject(reader, "JSON value longer than the limit of %d MiB", LIMIT_LINE_BYTES >> 20);
}

JsonType json_peek(JsonReader *reader) {
    while (reader->next == reader->tokens.count && !reader->at_end && !reader->failed)
        parse_chunk(reader);
    return reader->failed || reader->next == reader->tokens.count
               ? JSON_END
               : reader->tokens.items[reader->next].type;
}

/* Call json_peek first. */
static Str consume(JsonReader *reader) {
    if (reader->failed || reader->next == reader->tokens.count)
        return STR("");
    const Token *token = &reader->tokens.items[reader->next++];
    reader->token_offset = reader->chunk_offset + token->offset_in_chunk;
    if (token->text_size == IS_SMALL)
        return str_between(reader->digits, put_u64(reader->digits, token->text_start));
    return token->text_size ? (Str){reader->texts.data + token->text_start, token->text_size}
                            : STR("");
}

static Str expect(JsonReader *reader, JsonType type) {
    static const char *const names[] = {"nothing",  "null",     "true or false", "a number",
                                        "a string", "an array", "an object"};
    JsonType found = json_peek(reader);
    Str text = consume(reader);
    if (found == type)
        return text;
    json_reject(reader, "expected %s, found %s", names[type], names[found]);
    return STR("");
}

void json_skip(JsonReader *reader) {
    size_t depth = 0;
    do {
        JsonType type = json_peek(reader);
        if (type == JSON_END && depth-- == 0)
            return;
        depth += type == JSON_ARRAY || type == JSON_OBJECT;
        consume(reader);
    } while (depth > 0);
}

void json_enter_object(JsonReader *reader) {
    expect(reader, JSON_OBJECT);
}

void json_enter_array(JsonReader *reader) {
    expect(reader, JSON_ARRAY);
}

bool json_next_item(JsonReader *reader) {
    if (json_peek(reader) != JSON_END)
        return true;
    consume(reader);
    return false;
}

bool json_next_key(JsonReader *reader, Str *key) {
    *key = json_next_item(reader) ? expect(reader, JSON_STRING) : (Str){0};
    return key->data != NULL && !reader->failed;
}

bool json_read_bool(JsonReader *reader) {
    return expect(reader, JSON_BOOL).size > 0;
}

size_t json_read_small_counts(JsonReader *reader, uint64_t *values, size_t most) {
    size_t count = 0, next = reader->next;
    const Token *tokens = reader->tokens.items;
    most = reader->failed ? 0 : LESSER(most, reader->tokens.count - next);
    for (; count < most && tokens[next].text_size == IS_SMALL; next++)
        values[count++] = tokens[next].text_start;
    if (count > 0)
        reader->token_offset = reader->chunk_offset + tokens[next - 1].offset_in_chunk;
    reader->next = next;
    return count;
}

uint64_t json_read_u64(JsonReader *reader) {
    Str text = expect(reader, JSON_NUMBER);
    uint64_t value = 0;
    if (!str_to_u64(text, &value))
        json_reject(reader, "expected a count, found %.*s", STR_SHOWN(text));
    return value;
}

Str json_read_string(JsonReader *reader) {
    return expect(reader, JSON_STRING);
}

Str json_read_scalar(JsonReader *reader) {
    return expect(reader, json_peek(reader) == JSON_STRING ? JSON_STRING : JSON_NUMBER);
}

struct JsonWriter {
    yajl_gen generator;
    Buffer *out;
    Buffer scratch;
    bool indented;
};

static void print(void *context, const char *text, size_t size) {
    buffer_add(context, (Str){text, size});
}

JsonWriter *json_writer_open(Buffer *out, bool indented) {
    JsonWriter *writer = allocate(1, sizeof *writer);
    *writer = (JsonWriter){.generator = yajl_gen_alloc(NULL), .out = out, .indented = indented};
    if (writer->generator == NULL)
        out_of_memory();
    yajl_gen_config(writer->generator, yajl_gen_print_callback, print, out);
    yajl_gen_config(writer->generator, yajl_gen_beautify, (int)indented);
    yajl_gen_config(writer->generator, yajl_gen_indent_string, " ");
    return writer;
}

void json_writer_close(JsonWriter *writer) {
    if (!writer->indented) /* otherwise yajl has added one */
        buffer_add_byte(writer->out, '\n');
    yajl_gen_free(writer->generator);
    buffer_free(&writer->scratch);
    free(writer);
}

/* The generator fails only on calls that make no JSON, which is the caller's bug. */
static void require(yajl_gen_status status) {
    if (status != yajl_gen_status_ok)
        abort();
}

void json_begin_object(JsonWriter *writer) {
    require(yajl_gen_map_open(writer->generator));
}

void json_end_object(JsonWriter *writer) {
    require(yajl_gen_map_close(writer->generator));
}

void json_begin_array(JsonWriter *writer) {
    require(yajl_gen_array_open(writer->generator));
}

void json_end_array(JsonWriter *writer) {
    require(yajl_gen_array_close(writer->generator));
}

void json_write_key(JsonWriter *writer, const char *key) {
    json_write_string(writer, str_from(key));
}

void json_write_string(JsonWriter *writer, Str text) {
    writer->scratch.size = 0;
    escape_utf8(&writer->scratch, text);
    const char *valid = buffer_text(&writer->scratch);
    require(yajl_gen_string(writer->generator, (const unsigned char *)valid, writer->scratch.size));
}

static void write_scratch_number(JsonWriter *writer) {
    require(yajl_gen_number(writer->generator, writer->scratch.data, writer->scratch.size));
}

void json_write_u64(JsonWriter *writer, uint64_t value) {
    writer->scratch.size = 0;
    buffer_add_u64(&writer->scratch, value);
    write_scratch_number(writer);
}

void json_write_i64(JsonWriter *writer, int64_t value) {
    require(yajl_gen_integer(writer->generator, value));
}

void json_write_real(JsonWriter *writer, double value) {
    if (!isfinite(value)) {
        json_write_null(writer);
        return;
    }
    writer->scratch.size = 0;
    buffer_add_real(&writer->scratch, value);
    write_scratch_number(writer);
}

void json_write_bool(JsonWriter *writer, bool value) {
    require(yajl_gen_bool(writer->generator, value));
}

void json_write_null(JsonWriter *writer) {
    require(yajl_gen_null(writer->generator));
}
