#include "analyze/unrun.h"

#include "base/map.h"

typedef struct {
    LineSpans *spans;
    const LineCounts *lines;
    VECTOR(const RegionCount *) open; /* the innermost last */
    uint64_t done;                    /* a line and a column */
} Sweep;

static void add_stretch(Sweep *sweep, uint64_t end) {
    uint32_t first = (uint32_t)(sweep->done >> 32), last = (uint32_t)(end >> 32);
    const LineCounts *lines = sweep->lines;
    for (size_t i = lines_from(lines, first); i < lines->count && lines->items[i].line <= last;
         i++) {
        uint32_t line = lines->items[i].line;
        LineSpan span = {line, line == first ? (uint32_t)sweep->done : 1,
                         line == last ? (uint32_t)end : UINT32_MAX};
        if (lines->items[i].count == 0 || span.column >= span.end_column)
            continue;
        LineSpans *spans = sweep->spans;
        if (spans->count > 0 && VECTOR_LAST(spans).line == line &&
            VECTOR_LAST(spans).end_column == span.column)
            VECTOR_LAST(spans).end_column = span.end_column;
        else
            VECTOR_PUSH(sweep->spans, span);
    }
}

static void advance(Sweep *sweep, uint64_t place) {
    while (sweep->open.count > 0 && sweep->done < place) {
        const RegionCount *inner = VECTOR_LAST(&sweep->open);
        uint64_t end = map_pair(inner->end_line, inner->end_column), stop = LESSER(end, place);
        if (inner->count == 0 && stop > sweep->done)
            add_stretch(sweep, stop);
        sweep->done = GREATER(sweep->done, stop);
        sweep->open.count -= end <= place;
    }
    sweep->done = place;
}

Str line_span_text(const LineSpan *span, const SourceText *source) {
    return str_trim(str_drop(str_take(source_line(source, span->line), span->end_column - 1),
                             span->column - 1));
}

void unrun_spans_find(LineSpans *spans, const Records *records, const SourceText *source) {
    Sweep sweep = {spans, &records->lines, .done = 0};
    spans->count = 0;
    VECTOR_EACH (const RegionCount, region, &records->regions) {
        advance(&sweep, map_pair(region->line, region->column));
        VECTOR_PUSH(&sweep.open, region);
    }
    advance(&sweep, UINT64_MAX);
    VECTOR_FREE(&sweep.open);
    size_t kept = 0;
    VECTOR_EACH (const LineSpan, span, spans)
        if (line_span_text(span, source).size > 0)
            spans->items[kept++] = *span;
    spans->count = kept;
}
