#include "read/gcov/packed.h"

static bool is_all_zero(Str bytes) {
    return bytes.size == 0 ||
           (bytes.data[0] == 0 && memcmp(bytes.data, bytes.data + 1, bytes.size - 1) == 0);
}

static void pack_array(Buffer *out, const CounterArray *array, const Layout *layout) {
    Cursor cursor = cursor_over(array->bytes, layout);
    for (size_t i = 0; i < array->count; i++)
        varint_add(out, cursor_counter(&cursor));
}

void counters_pack(Buffer *out, const CounterFile *file) {
    VECTOR_EACH (const FunctionCounters, function, &file->functions) {
        if (is_all_zero(function->arcs.bytes))
            continue;
        varint_add(out, function->ident);
        varint_add(out, function->line_checksum);
        varint_add(out, function->graph_checksum);
        varint_add(out, function->arcs.count);
        varint_add(out, function->conditions.count);
        pack_array(out, &function->arcs, &file->layout);
        pack_array(out, &function->conditions, &file->layout);
    }
}

bool packed_next_function(Str *rest, PackedFunction *function) {
    Str at = *rest;
    uint64_t head[5];
    for (size_t i = 0; i < COUNT_OF(head); i++)
        if (!str_take_varint(&at, &head[i]) || head[i] > UINT32_MAX)
            return false;
    if (head[3] + head[4] > at.size)
        return false;
    function->ident = (uint32_t)head[0];
    function->line_checksum = (uint32_t)head[1];
    function->graph_checksum = (uint32_t)head[2];
    function->arc_count = (size_t)head[3];
    function->mask_count = (size_t)head[4];
    function->values.count = function->arc_count + function->mask_count;
    VECTOR_RESERVE(&function->values, function->values.count);
    VECTOR_EACH (uint64_t, value, &function->values)
        if (!str_take_varint(&at, value))
            return false;
    *rest = at;
    return true;
}

bool packed_is_whole(Str packed) {
    PackedFunction function = {0};
    while (packed_next_function(&packed, &function))
        continue;
    VECTOR_FREE(&function.values);
    return packed.size == 0;
}

static CounterArray new_array(Arena *arena, size_t count) {
    const char *zeros = count > 0 ? arena_allocate(arena, count, COUNTER_BYTES) : NULL;
    return (CounterArray){true, count, {zeros, count * COUNTER_BYTES}};
}

/* A counter is its low word and then its high word, whatever the byte order. */
static void add_values(const CounterArray *array, const uint64_t *values, bool are_masks) {
    uint32_t *words = (uint32_t *)array->bytes.data;
    for (size_t i = 0; i < array->count; i++, words += 2) {
        uint64_t sum = words[0] | (uint64_t)words[1] << 32;
        sum = are_masks ? sum | values[i] : sum + values[i];
        words[0] = (uint32_t)sum;
        words[1] = (uint32_t)(sum >> 32);
    }
}

void counter_sum_add(CounterSum *sum, Str packed) {
    CounterFile *file = &sum->file;
    PackedFunction part = {0};
    while (packed_next_function(&packed, &part)) {
        size_t index = map_index(&file->by_ident, part.ident, file->functions.count);
        if (index == file->functions.count)
            VECTOR_PUSH(&file->functions,
                        (FunctionCounters){.ident = part.ident,
                                           .line_checksum = part.line_checksum,
                                           .graph_checksum = part.graph_checksum,
                                           .arcs = new_array(&sum->arena, part.arc_count),
                                           .conditions = new_array(&sum->arena, part.mask_count)});
        const FunctionCounters *total = &file->functions.items[index];
        if (total->line_checksum != part.line_checksum ||
            total->graph_checksum != part.graph_checksum || total->arcs.count != part.arc_count ||
            total->conditions.count != part.mask_count) {
            sum->disagrees = true;
        } else if (part.values.count > 0) {
            add_values(&total->arcs, part.values.items, false);
            add_values(&total->conditions, part.values.items + part.arc_count, true);
        }
    }
    VECTOR_FREE(&part.values);
}

void counter_sum_free(CounterSum *sum) {
    counter_file_free(&sum->file);
    arena_free(&sum->arena);
}
