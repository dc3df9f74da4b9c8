/* Walks the records of perf.data, and unpacks those that `perf record -z` compressed. */
#include <zstd.h>

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/number.h"
#include "read/perf/recording.h"

enum { RECORD_HEADER_BYTES = 8, MAX_RECORD_BYTES = 65535, MAX_RECORD_TYPE = 255 };

typedef struct {
    RecordVisitor *visit;
    void *context;
    /* All compressed records of a file are one stream, and a record may start in one of them and
     * end in the next. */
    ZSTD_DStream *zstd;
    Buffer unpacked;
    const char *fault;
} Walk;

/* False if the bytes hold no whole record, or with a fault. */
static inline bool peek_record(Walk *walk, Str bytes, Record *record) {
    if (bytes.size < RECORD_HEADER_BYTES)
        return false;
    uint64_t header = bytes_number(&(Bytes){.rest = bytes}, RECORD_HEADER_BYTES);
    size_t size = (size_t)(header >> 48);
    *record = (Record){(uint32_t)header, (uint16_t)(header >> 32),
                       str_drop(str_take(bytes, size), RECORD_HEADER_BYTES)};
    if (size < RECORD_HEADER_BYTES || record->type == 0 || record->type > MAX_RECORD_TYPE)
        walk->fault = "the file is damaged: no record starts here";
    return !walk->fault && size <= bytes.size;
}

static void visit_unpacked(Walk *walk) {
    Str rest = buffer_str(&walk->unpacked);
    for (Record record; !walk->fault && peek_record(walk, rest, &record);) {
        walk->fault = walk->visit(walk->context, &record);
        rest = str_drop(rest, RECORD_HEADER_BYTES + record.body.size);
    }
    memmove(walk->unpacked.data, rest.data, rest.size);
    walk->unpacked.size = rest.size;
}

static void unpack(Walk *walk, const Record *record) {
    enum { STEP_BYTES = 128 << 10 };
    Bytes body = {.rest = record->body};
    Str packed = record->type == RECORD_COMPRESSED2 ? bytes_take(&body, bytes_number(&body, 8), 1)
                                                    : body.rest;
    if (!walk->zstd && !(walk->zstd = ZSTD_createDStream()))
        out_of_memory();
    ZSTD_inBuffer in = {packed.data, packed.size, 0};
    for (bool more = true; more && !walk->fault;) {
        ZSTD_outBuffer out = {buffer_reserve(&walk->unpacked, STEP_BYTES), STEP_BYTES, 0};
        if (body.overrun || ZSTD_isError(ZSTD_decompressStream(walk->zstd, &out, &in)))
            walk->fault = "the file is damaged: compressed records cannot be unpacked";
        walk->unpacked.size += out.pos;
        visit_unpacked(walk);
        more = in.pos < in.size || out.pos == out.size;
    }
}

/* Two kinds of record are followed by data that their size leaves out. */
static uint64_t trailing_bytes(const Record *record) {
    Bytes body = {.rest = record->body};
    return record->type == RECORD_AUXTRACE       ? bytes_number(&body, 8)
           : record->type == RECORD_TRACING_DATA ? bytes_number(&body, 4)
                                                 : 0;
}

/* Takes the whole records at the start of `bytes`, and returns how much of the input they fill. */
static uint64_t visit_records(Walk *walk, Str bytes) {
    size_t used = 0;
    for (Record record; peek_record(walk, str_drop(bytes, used), &record);) {
        if (record.type == RECORD_COMPRESSED || record.type == RECORD_COMPRESSED2)
            unpack(walk, &record);
        else
            walk->fault = walk->visit(walk->context, &record);
        if (walk->fault)
            break;
        used += RECORD_HEADER_BYTES + record.body.size;
        if (trailing_bytes(&record) > 0)
            return saturating_add(used, trailing_bytes(&record));
    }
    return used;
}

static bool walk_range(Walk *walk, Input *input, uint64_t end, Error *error) {
    while (!walk->fault && input_offset(input) < end) {
        uint64_t used = visit_records(walk, input_peek(input, MAX_RECORD_BYTES));
        if (!walk->fault && (used == 0 || used > end - input_offset(input)))
            walk->fault = "the file is cut short or damaged: it ends inside this record";
        input_skip(input, (size_t)LESSER(used, end - input_offset(input)));
    }
    if (!walk->fault && walk->unpacked.size > 0)
        walk->fault = "the file is cut short: it ends inside a compressed record";
    return !walk->fault || FAIL_AT_BYTE(input, input_offset(input), error, "%s", walk->fault);
}

bool recording_each_record(const Recording *recording, RecordVisitor *visit, void *context,
                           Error *error) {
    VECTOR_EACH (const RecordRange, range, &recording->ranges) {
        Walk walk = {.visit = visit, .context = context};
        Input *input = recording_open_range(recording, *range, error);
        bool ok = input && input_finish(input, walk_range(&walk, input, range->end, error), error);
        ZSTD_freeDStream(walk.zstd);
        buffer_free(&walk.unpacked);
        if (!ok)
            return false;
    }
    return true;
}
