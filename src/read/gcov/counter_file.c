#include "read/gcov/counter_file.h"

static bool is_counter_tag(uint32_t tag) {
    enum { KIND_SHIFT = 17, MAX_KINDS = 32 };
    uint32_t offset = tag - TAG_ARC_COUNTERS;
    return offset % (1U << KIND_SHIFT) == 0 && offset >> KIND_SHIFT < MAX_KINDS;
}

static bool add_function(CounterFile *file, Str payload) {
    Cursor fields = cursor_over(payload, &file->layout);
    uint32_t ident = cursor_word(&fields);
    FunctionCounters function = {.ident = ident, .line_checksum = cursor_word(&fields)};
    function.graph_checksum = cursor_word(&fields);
    VECTOR_PUSH(&file->functions, function);
    return !fields.overrun;
}

static bool read_records(CounterFile *file, Str all, Error *error) {
    Cursor cursor = cursor_over(str_drop(all, file->layout.header_bytes), &file->layout);
    bool in_function = false;
    while (cursor_left(&cursor) > 0) {
        uint64_t offset = (uint64_t)(cursor.at - all.data);
        uint32_t tag = cursor_word(&cursor);
        file->terminated = tag == 0 && !cursor.overrun;
        if (file->terminated)
            break;
        uint32_t length = cursor_word(&cursor);
        /* A negative length stands for that many zeros, and no payload follows. */
        bool zeros = is_counter_tag(tag) && length > INT32_MAX;
        uint64_t size = (uint64_t)(zeros ? 0 - length : length) * file->layout.unit;
        Str payload = cursor_bytes(&cursor, zeros ? 0 : size);
        if (cursor.overrun)
            return FAIL_AT_BYTE(file->input, offset, error,
                                "the file ends in the middle of a record");
        if (tag == TAG_FUNCTION) {
            file->function_records++;
            in_function = size > 0;
            if (in_function && !add_function(file, payload))
                return FAIL_AT_BYTE(file->input, offset, error, "a function record is too short");
        } else if (in_function && (tag == TAG_ARC_COUNTERS || tag == TAG_CONDITION_COUNTERS)) {
            if (size % COUNTER_BYTES != 0)
                return FAIL_AT_BYTE(file->input, offset, error,
                                    "a counter record has a bad length");
            FunctionCounters *function = &VECTOR_LAST(&file->functions);
            *(tag == TAG_ARC_COUNTERS ? &function->arcs : &function->conditions) =
                (CounterArray){true, (size_t)(size / COUNTER_BYTES), payload};
        }
    }
    return file->terminated || !in_function || VECTOR_LAST(&file->functions).arcs.present ||
           FAIL_AT_BYTE(file->input, all.size, error, "the file ends before a function's counters");
}

bool counter_file_matches(const CounterFile *file, const Layout *notes) {
    return file->layout.version == notes->version && file->layout.stamp == notes->stamp;
}

bool counter_file_read(CounterFile *file, const char *path, const Layout *notes, Error *error) {
    *file = (CounterFile){.input = input_open_locked(path, error)};
    Str all;
    if (file->input == NULL || !input_read_all(file->input, &all, error))
        return false;
    file->empty = all.size == 0;
    if (file->empty)
        return true;
    if (!layout_read(all, MAGIC_COUNTERS, &file->layout))
        return FAIL_AT_BYTE(file->input, 0, error,
                            "not a counter file: its header is wrong or cut");
    return (notes && !counter_file_matches(file, notes)) || read_records(file, all, error);
}

const FunctionCounters *counter_file_find(CounterFile *file, uint32_t ident) {
    const FunctionCounters *all = file->functions.items;
    size_t count = file->functions.count, index = file->next;
    if (index == count || all[index].ident != ident) {
        for (size_t i = file->by_ident.count > 0 ? count : 0; i < count; i++)
            map_set(&file->by_ident, all[i].ident, i);
        if ((index = map_get(&file->by_ident, ident)) == MAP_ABSENT)
            return NULL;
    }
    file->next = index + 1;
    return &all[index];
}

void counter_file_free(CounterFile *file) {
    input_close(file->input);
    VECTOR_FREE(&file->functions);
    map_free(&file->by_ident);
    *file = (CounterFile){0};
}
