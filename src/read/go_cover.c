/* Go cover profiles: "mode: set", "mode: count" or "mode: atomic", then a row for each block:
 *
 *     example.com/app/shapes.go:12.30,14.2 STATEMENTS COUNT
 *
 * Profiles of several packages repeat the mode, and with -coverpkg every block too. */
#include "base/map.h"
#include "base/number.h"
#include "read/fields.h"
#include "read/formats.h"

typedef struct {
    const Name *path;
    uint64_t count;
    uint32_t first_line, last_line;
} Block;

typedef struct {
    Fields fields;
    VECTOR(Block) blocks;
    NamePool *places; /* "PATH:RANGE", which identifies a block */
    Map by_place;
    Buffer spelled_path; /* of the last new block */
    const Name *path;
    bool has_mode, only_set;
} GoProfile;

static void read_mode(GoProfile *profile, Str mode) {
    fields_check_line_ends(&profile->fields, mode);
    profile->has_mode = true;
    profile->only_set = str_equal(mode, STR("set"));
    if (!profile->only_set && !str_equal(mode, STR("count")) && !str_equal(mode, STR("atomic")))
        fields_reject(&profile->fields, "the mode is \"%.*s\", not set, count or atomic",
                      STR_SHOWN(mode));
}

static bool add_block(GoProfile *profile, Str place) {
    Fields *fields = &profile->fields;
    Str path, range, start, end, first_line, first_column, last_line, last_column;
    if (!str_cut_last(place, ':', &path, &range) || !str_cut(range, ',', &start, &end) ||
        !str_cut(start, '.', &first_line, &first_column) ||
        !str_cut(end, '.', &last_line, &last_column))
        return false;
    if (profile->path == NULL || !str_equal(path, buffer_str(&profile->spelled_path))) {
        profile->spelled_path.size = 0;
        buffer_add(&profile->spelled_path, path);
        profile->path = field_path(fields, STR(""), path);
    }
    Block block = {.path = profile->path, .first_line = field_number(fields, first_line, "a line")};
    block.last_line = field_number(fields, last_line, "a line");
    field_number(fields, first_column, "a column");
    /* The end is exclusive. */
    if (field_number(fields, last_column, "a column") == 1 && block.last_line > block.first_line)
        block.last_line--;
    /* A //line directive can move the end to before the start. */
    block.last_line = GREATER(block.last_line, block.first_line);
    fields_allow_implied(fields, block.last_line - block.first_line);
    VECTOR_PUSH(&profile->blocks, block);
    return true;
}

static bool read_block(GoProfile *profile, Str row) {
    Str rest, place, statements, count_text;
    if (!str_cut_last(row, ' ', &rest, &count_text) ||
        !str_cut_last(str_trim(rest), ' ', &place, &statements))
        return false;
    uint64_t count = field_count(&profile->fields, count_text, "the count");
    if (field_number(&profile->fields, statements, "the number of statements") == 0)
        return true;
    place = str_trim(place);
    size_t index = map_index(&profile->by_place, name_key(name_intern(profile->places, place)),
                             profile->blocks.count);
    if (index == profile->blocks.count && !add_block(profile, place))
        return false;
    Block *block = &profile->blocks.items[index];
    block->count =
        profile->only_set ? GREATER(block->count, count) : saturating_add(block->count, count);
    return true;
}

static int compare_blocks(const void *left, const void *right) {
    const Block *a = left, *b = right;
    int order = name_compare(a->path, b->path);
    return order != 0 ? order : ORDER_OF(a->first_line, b->first_line);
}

/* A line has the highest count of the blocks on it. They come ordered by first line, so the lines
 * from this one's first to the last one added are all there, in a row. */
static void add_lines(Fields *fields, Records *records, const Block *block) {
    LineCounts *lines = &records->lines;
    uint32_t known = lines->count > 0 ? VECTOR_LAST(lines).line : 0;
    for (uint32_t line = block->first_line; line <= block->last_line; line++) {
        if (line == 0 || line > known) {
            fields_add_line(fields, records, line, block->count);
        } else {
            LineCount *shared = &lines->items[lines_from(lines, line)];
            shared->count = GREATER(shared->count, block->count);
        }
    }
}

static void deliver(GoProfile *profile) {
    Sink *sink = profile->fields.reading->sink;
    Fragment fragment = {0};
    VECTOR_SORT(&profile->blocks, compare_blocks);
    VECTOR_EACH (const Block, block, &profile->blocks) {
        fragment.path = block->path;
        add_lines(&profile->fields, &fragment.records, block);
        if (block == &VECTOR_LAST(&profile->blocks) || block[1].path != block->path)
            sink->add_coverage(sink, &fragment);
    }
    records_free(&fragment.records);
}

static bool read_go_cover(Reading *reading, Error *error) {
    GoProfile profile = {.fields.reading = reading, .places = name_pool_new()};
    for (Str row; !profile.fields.failed && input_next_line(reading->input, &row);) {
        row = str_trim(row);
        if (row.size == 0)
            continue;
        if (str_strip_prefix(&row, STR("mode:")))
            read_mode(&profile, str_trim(row));
        else if (!profile.has_mode)
            fields_reject(&profile.fields, "a Go cover profile starts with \"mode:\"");
        else if (!read_block(&profile, row))
            fields_reject(&profile.fields,
                          "expected FILE:LINE.COLUMN,LINE.COLUMN STATEMENTS COUNT");
    }
    if (!profile.fields.failed)
        deliver(&profile);
    VECTOR_FREE(&profile.blocks);
    name_pool_free(profile.places);
    map_free(&profile.by_place);
    buffer_free(&profile.spelled_path);
    return fields_finish(&profile.fields, error);
}

static bool recognise_go_cover(Str head) {
    head = str_trim(head);
    if (!str_strip_prefix(&head, STR("mode:")))
        return false;
    head = str_take(head, str_find_byte(head, '\n'));
    Str mode = str_trim(str_take(head, str_find_byte(head, '\r')));
    return str_equal(mode, STR("set")) || str_equal(mode, STR("count")) ||
           str_equal(mode, STR("atomic"));
}

const InputFormat go_cover_format = {"go", ".coverprofile coverage.out cover.out",
                                     recognise_go_cover, read_go_cover, NULL};
