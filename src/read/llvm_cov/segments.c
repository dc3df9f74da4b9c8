#include "read/llvm_cov/segments.h"

#include "base/number.h"

typedef struct {
    uint64_t count;
    uint32_t line;
    bool has_count, enters_region, is_gap;
} Segment;

/* What the segments that start on one line say about it. */
typedef struct {
    uint32_t number;
    uint64_t count;
    bool counted; /* a count reaches it from above, or a region of code starts on it */
    bool starts_skipped, enters_counted;
} Line;

/* Early versions write flags as numbers. */
static bool read_flag(JsonReader *json) {
    return json_peek(json) == JSON_BOOL ? json_read_bool(json) : json_read_u64(json) != 0;
}

/* [line, column, count, has count, enters a region, is a gap]; the last is new in LLVM 11. */
static Segment read_segment(Fields *fields) {
    JsonReader *json = fields->json;
    Segment segment = {0};
    size_t index = 0;
    for (json_enter_array(json); json_next_item(json); index++) {
        if (index == 0)
            segment.line = field_json_number(fields);
        else if (index == 2)
            segment.count = field_json_count(fields);
        else if (index == 3)
            segment.has_count = read_flag(json);
        else if (index == 4)
            segment.enters_region = read_flag(json);
        else if (index == 5)
            segment.is_gap = read_flag(json);
        else
            json_skip(json);
    }
    if (index < 5)
        fields_reject(fields, "a segment has fewer than 5 values");
    return segment;
}

static void end_line(Fields *fields, const Line *line, bool code_after_skipped, Records *records) {
    if ((line->counted && !line->starts_skipped) || (code_after_skipped && line->enters_counted))
        fields_add_line(fields, records, line->number, line->count);
}

static void add_lines_between(Fields *fields, const Segment *from, uint32_t end, Records *records) {
    if (from->has_count && fields_allow_implied(fields, end - from->line - 1))
        for (uint32_t line = from->line + 1; line < end; line++)
            fields_add_line(fields, records, line, from->count);
}

void llvm_read_segments(Fields *fields, bool code_after_skipped, Records *records) {
    Segment previous = {0};
    Line line = {0};
    for (json_enter_array(fields->json); json_next_item(fields->json);) {
        Segment segment = read_segment(fields);
        if (segment.line < previous.line) {
            fields_reject(fields, "segments are out of order");
        } else if (segment.line > previous.line) {
            end_line(fields, &line, code_after_skipped, records);
            add_lines_between(fields, &previous, segment.line, records);
            line = (Line){.number = segment.line,
                          .count = previous.count,
                          .counted = previous.has_count,
                          .starts_skipped = segment.enters_region && !segment.has_count};
        }
        if (segment.enters_region && segment.has_count) {
            line.enters_counted = true;
            line.counted |= !segment.is_gap;
            line.count = segment.is_gap ? line.count : GREATER(line.count, segment.count);
        }
        previous = segment;
    }
    end_line(fields, &line, code_after_skipped, records);
}
