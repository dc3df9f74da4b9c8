/* Streaming JSON in and out. This is the only place that knows the JSON library.
 *
 * Reading pulls one value at a time, in memory that does not grow with the input:
 *
 *     json_enter_object(reader);
 *     while (json_next_key(reader, &key))
 *         if (str_equal(key, STR("count"))) count = json_read_u64(reader); else json_skip(reader);
 *
 * The first failure sticks: from then on loops end and values are zero or empty, so check once,
 * with json_reader_close. Text is borrowed until the next call on the reader. */
#ifndef COVLAP_BASE_JSON_H
#define COVLAP_BASE_JSON_H

#include "base/buffer.h"
#include "base/input.h"

typedef enum {
    JSON_END, /* of the input, array or object; or the reader has failed */
    JSON_NULL,
    JSON_BOOL,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT,
} JsonType;

typedef struct JsonReader JsonReader;

/* Several top-level values may follow each other. The input is borrowed. */
JsonReader *json_reader_open(Input *input);
/* Frees the reader; false if it failed. */
bool json_reader_close(JsonReader *reader, Error *error);
/* Fails the reader with "NAME: byte OFFSET: ...", unless it has failed already. */
PRINTF_LIKE(2) void json_reject(JsonReader *reader, const char *format, ...);
bool json_failed(const JsonReader *reader);

JsonType json_peek(JsonReader *reader);
void json_skip(JsonReader *reader);
void json_enter_object(JsonReader *reader);
void json_enter_array(JsonReader *reader);
/* False, having left the object or array, at its end. Otherwise read or skip exactly one value. */
bool json_next_key(JsonReader *reader, Str *key);
bool json_next_item(JsonReader *reader);

bool json_read_bool(JsonReader *reader);
uint64_t json_read_u64(JsonReader *reader);
/* A short cut: it reads up to `most` of the next values, as long as they are whole numbers below a
 * billion. It may stop sooner, so go on in the usual way. Returns how many it read. */
size_t json_read_small_counts(JsonReader *reader, uint64_t *values, size_t most);
Str json_read_string(JsonReader *reader);
/* A number's or a string's text, as written. */
Str json_read_scalar(JsonReader *reader);

typedef struct JsonWriter JsonWriter;

/* Appends one value to `out`, which the caller may drain between calls. Closing adds a line end. */
JsonWriter *json_writer_open(Buffer *out, bool indented);
void json_writer_close(JsonWriter *writer);

void json_begin_object(JsonWriter *writer);
void json_end_object(JsonWriter *writer);
void json_begin_array(JsonWriter *writer);
void json_end_array(JsonWriter *writer);
void json_write_key(JsonWriter *writer, const char *key);
void json_write_string(JsonWriter *writer, Str text);
void json_write_u64(JsonWriter *writer, uint64_t value);
void json_write_i64(JsonWriter *writer, int64_t value);
/* NaN and infinity become null. */
void json_write_real(JsonWriter *writer, double value);
void json_write_bool(JsonWriter *writer, bool value);
void json_write_null(JsonWriter *writer);

#endif
