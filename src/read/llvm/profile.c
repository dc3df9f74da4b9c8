/* A raw profile is a header, build ids, a record for each function, the counters, the bitmaps, the
 * names and value data. A program and its libraries may each append one to the same file.
 * An indexed profile is a hash table from names to records. */
#include "read/llvm/profile.h"

#include <inttypes.h>

#include "read/llvm/names.h"

#define INDEXED_MAGIC STR("\xfflprofi\x81")
#define RAW_MAGIC STR("\x81rforpl\xff")
#define RAW_MAGIC_32 STR("\x81Rforpl\xff")

#define VARIANT_IR (UINT64_C(1) << 56)
#define VARIANT_SINGLE_BYTES (UINT64_C(1) << 60)
/* Only the entries of functions are counted, or their first counters are times. */
#define VARIANTS_UNKNOWN (UINT64_C(1) << 61 | UINT64_C(1) << 63)

enum { OLDEST_INDEXED = 5, INDEXED_WITH_BITMAPS = 11, INDEXED_PACKED = 14, NEWEST_INDEXED = 14 };
enum { MAX_VALUE_KINDS = 8 };

/* The header's 64-bit fields after the version:
 *
 *     i  bytes of build ids    d  records        c  counters      b  bitmap bytes
 *     u  uniform counters      n  bytes of names v  virtual tables w bytes of their names
 *     k  the last value kind   C, B  where the counters and bitmaps were
 *     1 to 4  padding before the counters, and after them, the bitmaps and the uniform ones
 *
 * A record starts with its name and hash. Then come pointers (C counters, B bitmap, F function, -
 * others), the number of counters, the sites of each value kind, `spare` bytes and the bitmap's
 * size. */
typedef struct {
    uint64_t version;
    const char *header, *pointers;
    bool relative; /* pointers count from their own record */
    size_t spare;
} RawLayout;

static const RawLayout raw_layouts[] = {
    {5, "d1c2nC-k", "CF-", false, 0},            /* LLVM 10 to 12 */
    {7, "id1c2nC-k", "CF-", false, 0},           /* 13 */
    {8, "id1c2nC-k", "CF-", true, 0},            /* 14 to 17 */
    {9, "id1c2b3nCB-k", "CBF-", true, 0},        /* 18 */
    {10, "id1c2b3nCB-vwk", "CBF-", true, 0},     /* 19 to 22 */
    {11, "id1c2b3u4-nCB-vwk", "C-BF-", true, 2}, /* 23 */
};

typedef struct {
    Str all;
    Bytes bytes;
    const char *name;
    Error *error;
    bool pads_to_pages; /* as a continuous profile on macOS does */
} Parser;

typedef struct {
    const RawLayout *layout;
    uint64_t field[128]; /* by letter */
    size_t pointer_size, record_size, counter_size;
    Str counters, bitmaps;
} Raw;

bool llvm_profile_recognise(Str head) {
    return str_starts_with(head, INDEXED_MAGIC) || str_starts_with(head, RAW_MAGIC) ||
           str_starts_with(head, RAW_MAGIC_32) || str_starts_with(head, STR("\xfflprofr\x81")) ||
           str_starts_with(head, STR("\xfflprofR\x81"));
}

static ProfileOutcome damaged(const Parser *parser, const char *at, const char *what) {
    error_set(parser->error, "%s: byte %td: %s", parser->name, at - parser->all.data, what);
    return PROFILE_DAMAGED;
}

static ProfileOutcome unknown(const Parser *parser, const char *kind, uint64_t version) {
    error_set(parser->error, "%s: %s profile of version %" PRIu64 "%s", parser->name, kind,
              version & UINT32_MAX, version & VARIANTS_UNKNOWN ? ", in a special mode" : "");
    return PROFILE_UNKNOWN;
}

static size_t rounded_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

/* The part of a section that a record points to. */
static bool section_part(const Raw *raw, char letter, uint64_t pointer, size_t index, Str section,
                         uint64_t size, Str *part) {
    uint64_t offset =
        pointer - raw->field[(int)letter] + (raw->layout->relative ? index * raw->record_size : 0);
    offset &= raw->pointer_size == 4 ? UINT32_MAX : UINT64_MAX;
    *part = str_take(str_drop(section, (size_t)offset), (size_t)size);
    return size == 0 || (offset <= section.size && part->size == size);
}

static bool read_raw_record(const Raw *raw, Str record, size_t index, LlvmProfile *profile) {
    Bytes bytes = {.rest = record};
    ProfiledFunction function = {.name = bytes_number(&bytes, 8)};
    function.hash = bytes_number(&bytes, 8);
    uint64_t counters = 0, bitmap = 0, sites = 0;
    for (const char *kind = raw->layout->pointers; *kind; kind++) {
        uint64_t pointer = bytes_number(&bytes, raw->pointer_size);
        counters = *kind == 'C' ? pointer : counters;
        bitmap = *kind == 'B' ? pointer : bitmap;
        function.address = *kind == 'F' ? pointer : function.address;
    }
    uint64_t count = bytes_number(&bytes, 4), bitmap_size = 0;
    for (uint64_t kind = 0; kind <= raw->field['k']; kind++)
        sites += bytes_number(&bytes, 2);
    if (sites > 0)
        VECTOR_PUSH(&profile->values, (ProfiledValues){.function = index});
    if (strchr(raw->layout->pointers, 'B')) {
        size_t used = record.size - bytes.rest.size + raw->layout->spare;
        bytes.rest = str_drop(record, rounded_up(used, 4));
        bitmap_size = bytes_number(&bytes, 4);
    }
    bool ok = section_part(raw, 'C', counters, index, raw->counters, count * raw->counter_size,
                           &function.counters) &&
              section_part(raw, 'B', bitmap, index, raw->bitmaps, bitmap_size, &function.bitmap);
    if (ok && raw->counter_size == 1 && count > 0)
        function.counters =
            (Str){profile->widened + 8 * (function.counters.data - raw->counters.data),
                  8 * function.counters.size};
    VECTOR_PUSH(&profile->functions, function);
    return ok;
}

/* Returns the records. */
static Str take_raw_sections(Bytes *bytes, Raw *raw, LlvmProfile *profile, const char *start) {
    const uint64_t *field = raw->field;
    Bytes ids = {.rest = bytes_take(bytes, field['i'], 1)};
    profile->build_id = bytes_take(&ids, bytes_number(&ids, 8), 1);
    size_t size = 16 + strlen(raw->layout->pointers) * raw->pointer_size + 4 +
                  2 * ((size_t)field['k'] + 1) + raw->layout->spare;
    raw->record_size =
        rounded_up(strchr(raw->layout->pointers, 'B') ? rounded_up(size, 4) + 4 : size, 8);
    Str records = bytes_take(bytes, field['d'], raw->record_size);
    bytes_take(bytes, field['1'], 1);
    raw->counters = bytes_take(bytes, field['c'], raw->counter_size);
    bytes_take(bytes, field['2'], 1);
    raw->bitmaps = bytes_take(bytes, field['b'], 1);
    bytes_take(bytes, field['3'], 1);
    bytes_take(bytes, field['u'], 8);
    bytes_take(bytes, field['4'], 1);
    profile->names = bytes_take(bytes, field['n'], 1);
    profile->names_hash = str_hash(profile->names);
    bytes_align(bytes, start);
    bytes_take(bytes, field['v'], rounded_up(12 + raw->pointer_size, 8));
    bytes_take(bytes, field['w'], 1);
    bytes_align(bytes, start);
    return records;
}

/* A single byte starts as 0xff, and becomes 0 when its code runs. That counts as once. */
static char *widen_counters(Str bytes) {
    char *counters = allocate_zeroed(bytes.size, 8);
    for (size_t i = 0; i < bytes.size; i++)
        counters[8 * i] = (char)(bytes.data[i] == 0);
    return counters;
}

/* A full disk or a crash leaves zeros where a file's last blocks should be. The names come after
 * the counters, and end in text or in a checksum. */
static bool has_whole_names(Str names) {
    Bytes bytes = {.rest = names};
    NameChunk last = {0};
    const char *end = names.data;
    for (NameChunk chunk; chunk_next(&bytes, &chunk); end = bytes.rest.data)
        last = chunk;
    return names.size == 0 ||
           (!bytes.overrun && last.stored.size > 0 && names.data + names.size - end < 8 &&
            !str_ends_with(last.stored, last.size > 0 ? STR("\0\0\0\0") : STR("\0")));
}

/* Value data starts with its own size. */
static Str take_values(Bytes *bytes) {
    uint64_t size = bytes_number(bytes, 4);
    return bytes_take(bytes, size < 8 ? UINT64_MAX : size - 4, 1);
}

static ProfileOutcome parse_raw(Parser *parser, LlvmProfile *profile) {
    Bytes *bytes = &parser->bytes;
    const char *start = bytes->rest.data;
    Str magic = bytes_take(bytes, 8, 1);
    Raw raw = {.pointer_size = str_equal(magic, RAW_MAGIC) ? 8 : 4};
    uint64_t version = bytes_number(bytes, 8);
    if (bytes->overrun || !llvm_profile_recognise(magic))
        return damaged(parser, start, "expected the header of a raw profile");
    for (size_t i = 0; i < COUNT_OF(raw_layouts); i++)
        raw.layout =
            raw_layouts[i].version == (version & UINT32_MAX) ? &raw_layouts[i] : raw.layout;
    if (!raw.layout || (version & VARIANTS_UNKNOWN) || magic.data[0] != RAW_MAGIC.data[0])
        return unknown(parser, "a raw", version);
    for (const char *letter = raw.layout->header; *letter; letter++)
        raw.field[(int)*letter] = bytes_number(bytes, 8);
    if (raw.field['k'] >= MAX_VALUE_KINDS)
        return damaged(parser, start, "the header is damaged");
    profile->ir_level = version & VARIANT_IR;
    profile->vectors_by_value = raw.layout->version == 9;
    raw.counter_size = version & VARIANT_SINGLE_BYTES ? 1 : 8;
    Str records = take_raw_sections(bytes, &raw, profile, start);
    if (bytes->overrun)
        return damaged(parser, bytes->rest.data, "the file ends before all that its header lists");
    if (raw.field['d'] == 0 && raw.field['c'] > 0)
        return damaged(
            parser, start,
            "a profile made with -profile-correlate has only bare counters, which covlap "
            "does not read; build without that option, or merge it first with "
            "llvm-profdata and its --binary-file or --debug-info");
    if (!has_whole_names(profile->names))
        return damaged(parser, profile->names.data, "the names are damaged, or end in zeros");
    profile->widened = raw.counter_size == 1 ? widen_counters(raw.counters) : NULL;
    parser->pads_to_pages = raw.field['1'] >= 8 || raw.field['2'] >= 8;
    VECTOR_RESERVE(&profile->functions, (size_t)raw.field['d']);
    for (size_t i = 0; i < raw.field['d']; i++) {
        Str record = str_take(str_drop(records, i * raw.record_size), raw.record_size);
        if (!read_raw_record(&raw, record, i, profile))
            return damaged(parser, record.data, "a function's counters lie outside their section");
    }
    /* A pool that runs merge into, or a continuous profile, may leave its values out. */
    VECTOR_EACH (ProfiledValues, values, &profile->values) {
        if (bytes->rest.size == 0 || llvm_profile_recognise(bytes->rest))
            break;
        values->bytes = take_values(bytes);
        if (bytes->overrun)
            return damaged(parser, bytes->rest.data, "the file ends in the middle of value data");
    }
    profile->has_tables = raw.field['v'] > 0;
    return PROFILE_READ;
}

/* A size, and that many bytes with padding to a multiple of 8. */
static Str take_padded(Bytes *bytes) {
    Str taken = bytes_take(bytes, bytes_number(bytes, 8), 1);
    bytes_take(bytes, -taken.size % 8, 1);
    return taken;
}

/* One name has a record for each hash. */
static bool read_indexed_item(Bytes *bucket, uint64_t version, LlvmProfile *profile) {
    ProfiledFunction function = {.name = bytes_number(bucket, 8)};
    uint64_t name_size = bytes_number(bucket, 8), size = bytes_number(bucket, 8);
    function.text = bytes_take(bucket, name_size, 1);
    Bytes data = {.rest = bytes_take(bucket, size, 1)};
    while (data.rest.size > 0) {
        function.hash = bytes_number(&data, 8);
        function.counters = bytes_take(&data, bytes_number(&data, 8), 8);
        if (version >= INDEXED_PACKED) {
            function.bitmap = take_padded(&data);
            take_padded(&data); /* which blocks a GPU's threads ran together */
        } else if (version >= INDEXED_WITH_BITMAPS) {
            function.bitmap = bytes_take(&data, bytes_number(&data, 8), 8);
        }
        Str values = take_values(&data);
        if (bytes_number(&(Bytes){.rest = values}, 4) > 0)
            VECTOR_PUSH(&profile->values, (ProfiledValues){profile->functions.count, values});
        VECTOR_PUSH(&profile->functions, function);
    }
    return !data.overrun && !bucket->overrun;
}

static ProfileOutcome parse_indexed(Parser *parser, LlvmProfile *profile) {
    Bytes *bytes = &parser->bytes;
    bytes_take(bytes, 8, 1);
    uint64_t flagged = bytes_number(bytes, 8), version = flagged & UINT32_MAX;
    bytes_take(bytes, 2, 8);
    Bytes table = {.rest = parser->all};
    bytes_take(&table, bytes_number(bytes, 8), 1);
    if (!bytes->overrun &&
        (version < OLDEST_INDEXED || version > NEWEST_INDEXED || (flagged & VARIANTS_UNKNOWN)))
        return unknown(parser, "an indexed", flagged);
    *profile = (LlvmProfile){.indexed = true,
                             .wide_bitmaps = version < INDEXED_PACKED,
                             .ir_level = flagged & VARIANT_IR,
                             .vectors_by_value = version == INDEXED_WITH_BITMAPS};
    uint64_t bucket_count = bytes_number(&table, 8), names_left = bytes_number(&table, 8);
    Bytes offsets = {.rest = bytes_take(&table, bucket_count, 8)};
    if (bytes->overrun || table.overrun)
        return damaged(parser, parser->all.data + parser->all.size,
                       "the file ends before its index does");
    if (bucket_count == 0 || offsets.rest.data < bytes->rest.data + 16)
        return damaged(parser, offsets.rest.data, "the index is damaged, or all zeros");
    /* Buckets follow each other, so none can be read twice. */
    for (uint64_t done = 0; offsets.rest.size > 0;) {
        uint64_t offset = bytes_number(&offsets, 8);
        if (offset == 0)
            continue;
        Bytes bucket = {.rest = parser->all, .overrun = offset < done};
        bytes_take(&bucket, offset, 1);
        for (uint64_t items = bytes_number(&bucket, 2); items > 0 && !bucket.overrun;
             items--, names_left--)
            bucket.overrun = !read_indexed_item(&bucket, version, profile);
        if (bucket.overrun)
            return damaged(parser, bucket.rest.data, "a function's record is damaged");
        done = parser->all.size - bucket.rest.size;
    }
    return names_left == 0 ? PROFILE_READ
                           : damaged(parser, offsets.rest.data,
                                     "the index lacks some functions, or ends in zeros");
}

ProfileOutcome llvm_profiles_parse(Str bytes, const char *name, LlvmProfiles *profiles,
                                   Error *error) {
    Parser parser = {bytes, {.rest = bytes}, name, .error = error};
    bool indexed = str_starts_with(bytes, INDEXED_MAGIC);
    ProfileOutcome outcome;
    do {
        VECTOR_PUSH(profiles, (LlvmProfile){0});
        outcome = (indexed ? parse_indexed : parse_raw)(&parser, &VECTOR_LAST(profiles));
        const char *end = parser.bytes.rest.data;
        while (parser.bytes.rest.size > 0 && parser.bytes.rest.data[0] == '\0')
            parser.bytes.rest = str_drop(parser.bytes.rest, 1);
        if (!indexed && outcome == PROFILE_READ && !parser.pads_to_pages &&
            parser.bytes.rest.data - end >= 8)
            outcome = damaged(&parser, end, "there are zeros where a profile should be");
    } while (!indexed && outcome == PROFILE_READ && parser.bytes.rest.size > 0);
    return outcome;
}

void llvm_profiles_free(LlvmProfiles *profiles) {
    VECTOR_EACH (LlvmProfile, profile, profiles) {
        VECTOR_FREE(&profile->functions);
        VECTOR_FREE(&profile->values);
        free(profile->widened);
    }
    VECTOR_FREE(profiles);
}
