#include "run/writer.h"

#include <zlib.h>

#include "base/limits.h"
#include "base/output.h"
#include "read/gcov/packed.h"

static void put_sized(Buffer *out, Str bytes) {
    varint_add(out, bytes.size);
    buffer_add(out, bytes);
}

/* Empties `value` for the next field. */
static void put_field(Buffer *out, char tag, Buffer *value) {
    buffer_add_byte(out, tag);
    put_sized(out, buffer_str(value));
    value->size = 0;
}

static void put_plain_fields(Buffer *out, const TestFile *file, Buffer *value) {
    const TestField *field;
    for (size_t i = 0; (field = test_field_at(i)) != NULL; i++) {
        const void *member = (const char *)file + field->offset;
        if (!field->is_number)
            buffer_add(value, str_take(*(const Str *)member, LIMIT_NAME_BYTES));
        else if (*(const uint64_t *)member != 0)
            varint_add(value, *(const uint64_t *)member);
        if (value->size > 0)
            put_field(out, field->tag, value);
    }
}

static void put_profile(Buffer *value, const LlvmProfile *profile) {
    put_sized(value, profile->build_id);
    varint_add(value, profile->names_hash);
    varint_add(value, profile->vectors_by_value);
    VECTOR_EACH (const ProfiledFunction, function, &profile->functions) {
        varint_add(value, function->name);
        varint_add(value, function->hash);
        put_sized(value, function->counters);
        put_sized(value, function->bitmap);
    }
}

static void put_file(Buffer *out, const TestFile *file) {
    Buffer value = {0};
    buffer_format(out, TEST_DATA_MAGIC "%d\n", TEST_DATA_VERSION);
    put_plain_fields(out, file, &value);
    VECTOR_EACH (const LinkedProgram, program, &file->programs) {
        varint_add(&value, program->copy);
        buffer_add(&value, program->path);
        put_field(out, FIELD_PROGRAM, &value);
    }
    VECTOR_EACH (const LinkedObject, object, &file->objects) {
        varint_add(&value, object->copy);
        put_sized(&value, object->stem);
        varint_add(&value, object->stamp);
        buffer_add(&value, object->counters);
        put_field(out, FIELD_OBJECT, &value);
    }
    VECTOR_EACH (const LlvmProfile, profile, &file->profiles) {
        put_profile(&value, profile);
        put_field(out, FIELD_PROFILE, &value);
    }
    put_field(out, FIELD_END, &value);
    buffer_free(&value);
}

static void gzip(Buffer *out, Str plain) {
    enum { GZIP_WINDOW = MAX_WBITS + 16, SMALL_BYTES = 1 << 13 };
    int memory_level = plain.size < SMALL_BYTES ? 4 : 8; /* zlib clears 2^(level + 8) bytes */
    z_stream stream = {.next_in = (Bytef *)plain.data, .avail_in = (uInt)plain.size};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, memory_level,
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
