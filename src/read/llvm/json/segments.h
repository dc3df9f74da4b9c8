/* Line counts from a file's segments: the places at which the count that holds changes. */
#ifndef COVLAP_READ_LLVM_JSON_SEGMENTS_H
#define COVLAP_READ_LLVM_JSON_SEGMENTS_H

#include "read/fields.h"

typedef struct {
    uint64_t count;
    uint32_t line;
    bool has_count, enters_region, is_gap;
} Segment;

/* Set the first three, and leave the rest zero. */
typedef struct {
    Records *records;
    bool code_after_skipped; /* from LLVM 18 on, a line that starts in skipped text can be code */
    size_t most_lines;
    bool overflowed;
    Segment previous;
    /* What the segments that start on the previous one's line say about it. */
    uint64_t count;
    bool counted; /* a count reaches it from above, or a region of code starts on it */
    bool starts_skipped, enters_counted;
} LineDeriver;

/* Segments come in order. */
void deriver_add(LineDeriver *deriver, Segment segment);
void deriver_finish(LineDeriver *deriver);

/* Reads an export's array of segments. */
void llvm_read_segments(Fields *fields, bool code_after_skipped, Records *records);

#endif
