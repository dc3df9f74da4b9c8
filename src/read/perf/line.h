/* The three kinds of line in `perf script` text:
 *
 *     app 310/322 [003] 12.000001: 1000 cycles:u:     a sample; pid and CPU are optional, and
 *                                                     so is either the time or the period
 *             4a20 ns::parse+0x4 (/src/app)           a frame; they come innermost first
 *       parse.cpp:12                                  its source line, with -F +srcline
 *
 * Without call chains, the only frame ends the sample's line. All text here is borrowed. */
#ifndef COVLAP_READ_PERF_LINE_H
#define COVLAP_READ_PERF_LINE_H

#include "base/str.h"

/* A load address is a whole number of pages, so these bits of an address survive relocation. */
enum { PERF_PAGE_BITS = 12, PERF_PAGE_MASK = (1 << PERF_PAGE_BITS) - 1 };

/* ProfileFunction.entry for a function that starts there. */
static inline uint32_t perf_entry_of(uint64_t start) {
    return (uint32_t)(start & PERF_PAGE_MASK) + 1;
}

typedef struct {
    Str comm, ids; /* ids is "TID" or "PID/TID" */
    Str fields;    /* from the period, or the event, on */
} SampleStart;

typedef struct {
    Str event;
    Str rest; /* trimmed: a frame, a tracepoint's text, or nothing */
    uint64_t period;
    bool has_period;
} SampleEvent;

typedef struct {
    uint64_t address, offset;
    Str symbol;
    Str module; /* empty if the line names none */
    bool has_offset, inlined;
} FrameLine;

typedef struct {
    Str file; /* empty if perf did not know it */
    uint32_t line;
    bool inlined; /* the mark moves here from the frame's line */
} SourceLine;

/* Each returns false if the text is not of its kind. */
bool perf_parse_start(Str line, SampleStart *start);
bool perf_parse_ids(Str ids, int32_t *pid, int32_t *tid);
bool perf_parse_event(Str fields, SampleEvent *event);
bool perf_parse_frame(Str line, FrameLine *frame);
bool perf_parse_source(Str line, SourceLine *source);

#endif
