/* One object's counters from one test, packed: only the functions that ran, as LEB128 numbers. A
 * function is its ident, its two checksums, how many arc counters and condition masks it has, and
 * then those. */
#ifndef COVLAP_READ_GCOV_PACKED_H
#define COVLAP_READ_GCOV_PACKED_H

#include "base/arena.h"
#include "base/buffer.h"
#include "read/gcov/counter_file.h"

static inline void varint_add(Buffer *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        buffer_add_byte(out, (char)(value | 0x80));
    buffer_add_byte(out, (char)value);
}

typedef struct {
    uint32_t ident, line_checksum, graph_checksum;
    size_t arc_count, mask_count;
    VECTOR(uint64_t) values; /* the arcs' counters, and then the masks */
} PackedFunction;

void counters_pack(Buffer *out, const CounterFile *file);
/* Fills `function`, whose vector is reused. False at the end, or, with `rest` left as it was, at
 * damage. */
bool packed_next_function(Str *rest, PackedFunction *function);
bool packed_is_whole(Str packed);

/* What a counter file would hold after several tests. A zeroed one is empty. */
typedef struct {
    CounterFile file;
    Arena arena;
    bool disagrees; /* the tests' functions differ, so they are not of one build */
} CounterSum;

void counter_sum_add(CounterSum *sum, Str packed);
void counter_sum_free(CounterSum *sum);

#endif
