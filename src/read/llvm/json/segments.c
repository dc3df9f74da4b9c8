#include "read/llvm/json/segments.h"

#include "base/number.h"

static void add_line(LineDeriver *deriver, uint32_t line, uint64_t count) {
    if (line != 0)
        VECTOR_PUSH(&deriver->records->lines, (LineCount){.count = count, .line = line});
}

void deriver_finish(LineDeriver *deriver) {
    if ((deriver->counted && !deriver->starts_skipped) ||
        (deriver->code_after_skipped && deriver->enters_counted))
        add_line(deriver, deriver->previous.line, deriver->count);
}

void deriver_add(LineDeriver *deriver, Segment segment) {
    const Segment *previous = &deriver->previous;
    if (segment.line > previous->line) {
        deriver_finish(deriver);
        deriver->overflowed |=
            previous->has_count &&
            deriver->records->lines.count + (segment.line - previous->line) > deriver->most_lines;
        for (uint32_t line = previous->line + 1;
             previous->has_count && !deriver->overflowed && line < segment.line; line++)
            add_line(deriver, line, previous->count);
        deriver->count = previous->count;
        deriver->counted = previous->has_count;
        deriver->starts_skipped = segment.enters_region && !segment.has_count;
        deriver->enters_counted = false;
    }
    if (segment.enters_region && segment.has_count) {
        deriver->enters_counted = true;
        deriver->counted |= !segment.is_gap;
        deriver->count = segment.is_gap ? deriver->count : GREATER(deriver->count, segment.count);
    }
    deriver->previous = segment;
}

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

void llvm_read_segments(Fields *fields, bool code_after_skipped, Records *records) {
    LineDeriver deriver = {
        .records = records, .code_after_skipped = code_after_skipped, .most_lines = SIZE_MAX};
    for (json_enter_array(fields->json); json_next_item(fields->json);) {
        Segment segment = read_segment(fields), previous = deriver.previous;
        if (segment.line < previous.line)
            fields_reject(fields, "segments are out of order");
        else if (!previous.has_count || fields_allow_implied(fields, segment.line - previous.line))
            deriver_add(&deriver, segment);
    }
    deriver_finish(&deriver);
}
