/* LLVM's sample profiles as text, from llvm-profgen or AutoFDO:
 *
 *     main:3400:1                 NAME:TOTAL:HEAD; "[main:3 @ f]" for a name with its context
 *      2.3: 900 f:700 g:200       OFFSET[.DISCRIMINATOR]: COUNT, and the targets of its calls
 *      4: sum:2480                an inlined callee, whose lines are indented further
 *       1: 1240
 *      !CFGChecksum: 2814792716   metadata, last in its record
 *
 * Only the counts are kept: totals and targets repeat what the counts say. */
#include "base/limits.h"
#include "model/site_stacks.h"
#include "read/formats.h"
#include "read/llvm/samples.h"

enum { ATTRIBUTE_DUPLICATED = 4 };

typedef struct {
    Reading *reading;
    SiteProfile *profile;
    Error *error;
    uint32_t open[LIMIT_NESTING]; /* the function, and the inlined records within it */
    size_t open_count;
    size_t metadata_depth; /* where only more metadata may follow; 0: nowhere */
    uint64_t total;
    size_t unknown_metadata;
    Buffer context;
} Parser;

static const NoticeKind unknown_metadata = {
    .id = "sample-metadata",
    .cause = "metadata lines of an unknown kind in a sample profile were ignored",
    .remedy = "none is needed if a newer LLVM wrote the profile",
};

static bool malformed(Parser *parser, const char *what, Str text) {
    return FAIL_AT_LINE(parser->reading->input, parser->error, "expected %s, found \"%.*s\"", what,
                        STR_SHOWN(text));
}

static bool past_limit(Parser *parser, const char *what, int limit) {
    return FAIL_AT_LINE(parser->reading->input, parser->error, "past the limit of %d %s", limit,
                        what);
}

/* Splits NAME:NUMBER. */
static bool parse_counted_name(Str text, Str *name) {
    Str number;
    uint64_t unused;
    return str_cut_last(text, ':', name, &number) && name->size > 0 && str_to_u64(number, &unused);
}

static bool parse_header(Str line, Str *name) {
    return !is_space(line.data[0]) && parse_counted_name(line, name) &&
           parse_counted_name(*name, name);
}

static bool parse_location(Str text, SiteLocation *at) {
    Str after;
    uint64_t offset, discriminator = 0;
    if (str_cut(text, '.', &text, &after) && !str_to_u64(after, &discriminator))
        return false;
    if (!str_to_u64(text, &offset) || offset > SAMPLE_MAX_OFFSET || discriminator > UINT32_MAX)
        return false;
    *at = (SiteLocation){(uint32_t)offset, (uint32_t)discriminator};
    return true;
}

/* Writes the context in its one spelling, without ".0", and finds its last function. */
static bool parse_context(Str text, Buffer *out, Str *leaf) {
    out->size = 0;
    Str frame, name, place;
    SiteLocation at;
    while (site_context_next_caller(&text, &frame)) {
        if (!str_cut_last(frame, ':', &name, &place) || !parse_location(place, &at))
            return false;
        buffer_add(out, name);
        buffer_add_byte(out, ':');
        buffer_add_u64(out, at.offset);
        if (at.discriminator != 0) {
            buffer_add_byte(out, '.');
            buffer_add_u64(out, at.discriminator);
        }
        buffer_add(out, SITE_CONTEXT_SEPARATOR);
    }
    buffer_add(out, text);
    *leaf = text;
    return text.size > 0;
}

static bool open_record(Parser *parser, Str symbol, SiteRecord record) {
    if (parser->open_count == LIMIT_NESTING)
        return past_limit(parser, "levels of inlining", LIMIT_NESTING);
    if (symbol.size > LIMIT_NAME_BYTES)
        return past_limit(parser, "bytes in a name", LIMIT_NAME_BYTES);
    record.symbol = name_intern(parser->reading->names, symbol);
    parser->open[parser->open_count++] = site_profile_add_record(parser->profile, record);
    parser->metadata_depth = 0;
    return true;
}

static bool read_header(Parser *parser, Str line) {
    Str name;
    if (str_find_byte(line, '\r') != STR_NOT_FOUND)
        return malformed(parser, "lines that end in LF or CRLF, not in CR alone", line);
    if (!parse_header(line, &name))
        return malformed(parser, "NAME:TOTAL:HEAD, or a line indented with spaces", line);
    if (name.size > LIMIT_NAME_BYTES)
        return past_limit(parser, "bytes in a name", LIMIT_NAME_BYTES);
    bool bracketed = str_strip_prefix(&name, STR("["));
    if (parser->open_count > 0 && bracketed != parser->profile->context_sensitive)
        return FAIL_AT_LINE(parser->reading->input, parser->error,
                            "the profile mixes [context] headers with plain ones");
    parser->profile->context_sensitive = bracketed;
    SiteRecord record = {.parent = SITE_NO_PARENT};
    if (bracketed) {
        if (!str_strip_suffix(&name, STR("]")) || !parse_context(name, &parser->context, &name))
            return malformed(parser, "[CALLER:OFFSET @ ... @ NAME]:TOTAL:HEAD", line);
        record.scope = name_intern(parser->reading->names, buffer_str(&parser->context));
    }
    parser->open_count = 0;
    return open_record(parser, name, record);
}

static bool read_metadata(Parser *parser, Str text, size_t depth) {
    Str rest = text;
    uint64_t value = 0;
    bool checksum = str_strip_prefix(&rest, STR("!CFGChecksum:"));
    bool attributes = !checksum && str_strip_prefix(&rest, STR("!Attributes:"));
    if ((checksum || attributes) && !str_to_u64(str_trim(rest), &value))
        return malformed(parser, "a number after the colon", text);
    if (checksum && value != 0 && parser->open_count == 1)
        parser->profile->probe_based = true;
    SiteRecord *record = &parser->profile->records.items[parser->open[parser->open_count - 1]];
    record->duplicated = attributes && (value & ATTRIBUTE_DUPLICATED);
    record->restated = true;
    parser->unknown_metadata += !checksum && !attributes && !str_equal(text, STR("!Flat"));
    parser->metadata_depth = depth;
    return true;
}

static bool read_count(Parser *parser, Str text, SiteLocation at) {
    Str number = text, targets, name;
    uint64_t count;
    if (str_cut(text, ' ', &number, &targets) && !parse_counted_name(targets, &name))
        return malformed(parser, "TARGET:COUNT after the count", targets);
    if (!str_to_u64(number, &count))
        return malformed(parser, "a count", number);
    if (count > UINT64_MAX - parser->total)
        return FAIL_AT_LINE(parser->reading->input, parser->error,
                            "the counts add up to more than the limit of 64 bits");
    parser->total += count;
    site_profile_add_count(parser->profile, parser->open[parser->open_count - 1], at, count);
    return true;
}

static bool read_indented(Parser *parser, Str text, size_t depth) {
    if (parser->open_count == 0)
        return malformed(parser, "NAME:TOTAL:HEAD at the start of the line", text);
    if (parser->open_count > depth)
        parser->open_count = depth;
    if (text.data[0] == '!')
        return read_metadata(parser, text, depth);
    if (depth == parser->metadata_depth)
        return malformed(parser, "only metadata after metadata", text);

    Str place, rest, callee;
    SiteLocation at;
    if (!str_cut(text, ':', &place, &rest) || !parse_location(place, &at) ||
        !str_strip_prefix(&rest, STR(" ")))
        return malformed(parser, "OFFSET[.DISCRIMINATOR]: COUNT, with an offset up to 65535", text);
    if (rest.size > 0 && is_digit(rest.data[0]))
        return read_count(parser, rest, at);
    if (str_starts_with(rest, STR("vtables ")))
        return true;
    if (!parse_counted_name(rest, &callee) || callee.data[0] == ' ')
        return malformed(parser, "one space and then COUNT or CALLEE:TOTAL", text);
    return open_record(parser, callee,
                       (SiteRecord){.at = at, .parent = parser->open[parser->open_count - 1]});
}

/* Drops blanks from the end of the line. False if it says nothing. */
static bool has_content(Str *line, size_t *depth) {
    while (line->size > 0 && is_space(line->data[line->size - 1]))
        line->size--;
    for (*depth = 0; *depth < line->size && line->data[*depth] == ' ';)
        ++*depth;
    return *depth < line->size && line->data[*depth] != '#';
}

static bool read_lines(Parser *parser) {
    Str line;
    size_t depth;
    while (input_next_line(parser->reading->input, &line)) {
        if (!has_content(&line, &depth))
            continue;
        if (site_profile_is_full(parser->profile))
            return past_limit(parser, "records", INT32_MAX);
        if (depth == 0 ? !read_header(parser, line)
                       : !read_indented(parser, str_drop(line, depth), depth))
            return false;
    }
    return true;
}

static bool read_samples(Reading *reading, Error *error) {
    Parser parser = {.reading = reading, .profile = site_profile_new(), .error = error};
    bool ok = read_lines(&parser);
    buffer_free(&parser.context);
    if (!ok) {
        site_profile_free(parser.profile);
        return false;
    }
    notices_add(reading->notices, &unknown_metadata, parser.unknown_metadata, "%s",
                input_name(reading->input));
    return llvm_samples_deliver(reading, parser.profile, error);
}

static bool recognise(Str head) {
    Str line, name;
    size_t depth;
    while (str_next_line(&head, &line))
        if (has_content(&line, &depth))
            return parse_header(line, &name);
    return false;
}

const InputFormat llvm_sample_format = {"llvm-sample", NULL, recognise, read_samples, NULL};
