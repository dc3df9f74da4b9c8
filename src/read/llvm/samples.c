/* A binary sample profile has a table of names, and then each function as a tree of records.
 * Numbers are LEB128. In the extensible layout, those parts are sections, which may be deflated. */
#include "read/llvm/samples.h"

#include "base/limits.h"
#include "model/site_stacks.h"
#include "read/llvm/names.h"

/* "SPROF42", before a byte for the layout. */
#define MAGIC UINT64_C(0x5350524f463432)

enum { LAYOUT_EXTENSIBLE = 4, LAYOUT_PLAIN = 0xff, VERSION_READ = 103 };
enum { SECTION_SUMMARY = 1, SECTION_NAMES, SECTION_SYMBOLS, SECTION_OFFSETS };
enum { SECTION_METADATA = 5, SECTION_CONTEXTS, SECTION_FUNCTIONS = 32 };
/* The first is among a section's common flags, and the others among those of its type. */
enum { IS_DEFLATED = 1, SUMMARY_IS_PARTIAL = 1, NAMES_HAVE_SUFFIXES = 4 };

typedef struct {
    NamePool *pool;
    SiteProfile *sites;
    Bytes bytes; /* `overrun` also stands for any other damage */
    VECTOR(const Name *) names;
    uint64_t total;
} Parser;

bool llvm_samples_recognise(Str head) {
    uint64_t magic;
    return str_take_varint(&head, &magic) && magic >> 8 == MAGIC;
}

static void skip_numbers(Bytes *bytes, size_t count) {
    while (count-- > 0 && !bytes->overrun)
        bytes_leb(bytes);
}

static void read_names(Parser *parser) {
    Bytes *bytes = &parser->bytes;
    parser->names.count = 0;
    for (size_t left = bytes_count(bytes); left > 0 && !bytes->overrun; left--) {
        Str name = {0};
        bytes->overrun =
            !str_cut(bytes->rest, '\0', &name, &bytes->rest) || name.size > LIMIT_NAME_BYTES;
        if (!bytes->overrun)
            VECTOR_PUSH(&parser->names, name_intern(parser->pool, name));
    }
}

static SiteLocation take_location(Bytes *bytes) {
    uint64_t offset = bytes_leb(bytes), discriminator = bytes_leb(bytes);
    bytes->overrun |= offset > SAMPLE_MAX_OFFSET || discriminator > UINT32_MAX;
    return (SiteLocation){(uint32_t)offset, (uint32_t)discriminator};
}

/* Its name, its total, its lines with the targets of their calls, and the callees inlined in it. */
static void read_record(Parser *parser, SiteRecord record, int depth) {
    Bytes *bytes = &parser->bytes;
    uint64_t name = bytes_leb(bytes);
    bytes->overrun |= name >= parser->names.count || depth == LIMIT_NESTING ||
                      site_profile_is_full(parser->sites);
    if (bytes->overrun)
        return;
    record.symbol = parser->names.items[name];
    uint32_t index = site_profile_add_record(parser->sites, record);
    skip_numbers(bytes, 1);
    for (size_t left = bytes_count(bytes); left > 0 && !bytes->overrun; left--) {
        SiteLocation at = take_location(bytes);
        uint64_t count = bytes_leb(bytes);
        bytes->overrun |= __builtin_add_overflow(parser->total, count, &parser->total);
        site_profile_add_count(parser->sites, index, at, count);
        skip_numbers(bytes, 2 * bytes_count(bytes));
    }
    for (size_t left = bytes_count(bytes); left > 0 && !bytes->overrun; left--)
        read_record(parser, (SiteRecord){.at = take_location(bytes), .parent = index}, depth + 1);
}

static void read_functions(Parser *parser) {
    while (parser->bytes.rest.size > 0 && !parser->bytes.overrun) {
        skip_numbers(&parser->bytes, 1); /* its entries */
        read_record(parser, (SiteRecord){.parent = SITE_NO_PARENT}, 0);
    }
}

/* A file cut between two functions would pass for whole, but for the number in its summary. */
static void read_plain(Parser *parser) {
    Bytes *bytes = &parser->bytes;
    skip_numbers(bytes, 4);
    uint64_t expected = bytes_leb(bytes);
    skip_numbers(bytes, 3 * bytes_count(bytes));
    read_names(parser);
    read_functions(parser);
    VECTOR_EACH (const SiteRecord, record, &parser->sites->records)
        expected -= expected > 0 && record->parent == SITE_NO_PARENT;
    bytes->overrun |= expected > 0;
}

/* Whether a section changes nothing in how the names and functions are to be read. */
static bool is_plain_section(uint64_t type, uint64_t own_flags) {
    own_flags &= ~(uint64_t)(type == SECTION_SUMMARY ? SUMMARY_IS_PARTIAL
                             : type == SECTION_NAMES ? NAMES_HAVE_SUFFIXES
                                                     : 0);
    return type == SECTION_OFFSETS ||
           (own_flags == 0 && (type <= SECTION_CONTEXTS || type == SECTION_FUNCTIONS));
}

static void read_section(Parser *parser, uint64_t type, bool deflated, Buffer *inflated) {
    Bytes *bytes = &parser->bytes;
    NameChunk chunk;
    if (bytes->rest.size == 0 || (type != SECTION_NAMES && type != SECTION_FUNCTIONS))
        return;
    if (deflated && !(chunk_next(bytes, &chunk) && chunk_inflate(chunk, inflated, &bytes->rest)))
        bytes->overrun = true;
    else
        (type == SECTION_NAMES ? read_names : read_functions)(parser);
}

/* False at a section that is not plain. */
static bool read_sections(Parser *parser, Str file) {
    Bytes table = parser->bytes;
    Buffer inflated = {0};
    bool known = true;
    for (uint64_t left = bytes_number(&table, 8); left > 0 && known && !table.overrun; left--) {
        uint64_t type = bytes_number(&table, 8), common_flags = bytes_number(&table, 4);
        known = is_plain_section(type, bytes_number(&table, 4));
        Bytes whole = {.rest = file};
        bytes_take(&whole, bytes_number(&table, 8), 1);
        parser->bytes = (Bytes){.rest = bytes_take(&whole, bytes_number(&table, 8), 1)};
        if (known)
            read_section(parser, type, common_flags & IS_DEFLATED, &inflated);
        table.overrun |= whole.overrun || parser->bytes.overrun;
    }
    parser->bytes = table;
    buffer_free(&inflated);
    return known;
}

ProfileOutcome llvm_samples_parse(const Reading *reading, Str bytes, SiteProfile *sites,
                                  Error *error) {
    Parser parser = {reading->names, sites, .bytes.rest = bytes};
    uint64_t layout = bytes_leb(&parser.bytes) & 0xff;
    bool known = bytes_leb(&parser.bytes) == VERSION_READ;
    if (known && layout == LAYOUT_PLAIN)
        read_plain(&parser);
    else
        known = known && layout == LAYOUT_EXTENSIBLE && read_sections(&parser, bytes);
    VECTOR_FREE(&parser.names);
    if (!parser.bytes.overrun)
        return known ? PROFILE_READ : PROFILE_UNKNOWN;
    error_set(error, "%s: the sample profile is cut short or damaged", input_name(reading->input));
    return PROFILE_DAMAGED;
}

bool llvm_samples_deliver(const Reading *reading, SiteProfile *sites, Error *error) {
    Sink *sink = reading->sink;
    bool ok = sites->records.count > 0 ||
              FAIL(error, "%s: the sample profile holds no function", input_name(reading->input));
    site_profile_finish(sites);
    if (ok && (reading->options->sites_only ||
               sink->add_profile(sink, site_profile_stacks(sites, reading->names), error)))
        return sink->add_sites(sink, sites, error);
    site_profile_free(sites);
    return false;
}
