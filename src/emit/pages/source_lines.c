#include "emit/pages/source_lines.h"

enum {
    BLOCK_LINES = 1000, /* browsers lay out only the blocks in view */
    MAP_WIDTH = 200,    /* cells in the strip that shows where the uncovered lines are */
    /* Above this many lines in the project, links on all of them would grow the site by a third. */
    MAX_LINES_LINKED = 10000,
};

typedef struct {
    uint32_t start;
    bool deferred;
    Structs lines;
} Block;

static int compare_numbers(const void *a, const void *b) {
    return ORDER_OF(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void add_number(Indices *numbers, uint32_t number, size_t text_lines) {
    if (number > text_lines)
        VECTOR_PUSH(numbers, number);
}

/* The lines past the end of the text that there is something to say about, or a link to. */
static Indices lines_without_text(const SiteFile *file, size_t text_lines) {
    Indices numbers = {0};
    if (file->coverage) {
        const Records *records = &file->coverage->records;
        VECTOR_EACH (const LineCount, line, &records->lines)
            add_number(&numbers, line->line, text_lines);
        VECTOR_EACH (const LineCount, line, &file->coverage->excluded)
            add_number(&numbers, line->line, text_lines);
        VECTOR_EACH (const FunctionCount, function, &records->functions)
            add_number(&numbers, function->line, text_lines);
        VECTOR_EACH (const BranchCount, arm, &records->branches) {
            add_number(&numbers, arm->line, text_lines);
            add_number(&numbers, arm->target_line, text_lines);
        }
        VECTOR_EACH (const ConditionCount, outcome, &records->conditions)
            add_number(&numbers, outcome->line, text_lines);
    }
    VECTOR_EACH (const LineMark, mark, &file->marks)
        add_number(&numbers, mark->line, text_lines);
    VECTOR_SORT(&numbers, compare_numbers);
    size_t kept = 0;
    VECTOR_EACH (const uint32_t, number, &numbers)
        if (kept == 0 || *number != numbers.items[kept - 1])
            numbers.items[kept++] = *number;
    numbers.count = kept;
    return numbers;
}

static uint32_t number_at(const SourceLines *lines, size_t index) {
    return index < lines->text_lines ? (uint32_t)index + 1
                                     : lines->others.items[index - lines->text_lines];
}

uint32_t source_lines_last(const SourceLines *lines) {
    return lines->count > 0 ? number_at(lines, lines->count - 1) : 0;
}

Value *source_lines_remarks(SourceLines *lines, uint32_t number) {
    Arena *arena = &lines->writer->arena;
    if (!lines->remarks)
        lines->remarks = ARENA_NEW(arena, Value *, lines->count + 1);
    LOWER_BOUND(other, lines->others.count, lines->others.items[other] < number);
    size_t index = number > lines->text_lines ? lines->text_lines + other : number - (number > 0);
    if (!lines->remarks[index])
        lines->remarks[index] = value_new_object(arena);
    return lines->remarks[index];
}

static void go_to_top(SourceLines *lines) {
    PageWriter *writer = lines->writer;
    highlighter_start(&writer->highlighter, &writer->site->syntax, name_str(lines->file->path),
                      &writer->source, 1, &lines->unrun);
    lines->listing = listing_start(lines->file->coverage, &lines->unrun, &writer->source, 1);
    lines->next_block = 0;
    lines->last_status = LINE_PLAIN;
}

/* With scripts off, only these give a line's address, or lead to the first that is uncovered. */
static void add_links(SourceLines *lines, ListedLine *listed, size_t count) {
    bool all = lines->writer->site->totals.of[METRIC_LINES].found <= MAX_LINES_LINKED;
    LineStatus before = lines->last_status;
    for (ListedLine *line = listed; line < listed + count; line++) {
        line->linked = all | ((line->status == LINE_MISSED) & (before != LINE_MISSED));
        before = line->status == LINE_PLAIN ? before : line->status;
    }
    lines->last_status = before;
}

static const Block *next_block(SourceLines *lines, Arena *arena) {
    size_t first = lines->next_block++ * BLOCK_LINES;
    size_t count = LESSER(lines->count - first, (size_t)BLOCK_LINES);
    size_t with_text = LESSER(count, lines->text_lines - LESSER(first, lines->text_lines));
    ListedLine *listed = ARENA_NEW(arena, ListedLine, count);
    listing_add_code(&lines->writer->highlighter, listed, (uint32_t)with_text);
    for (size_t i = with_text; i < count; i++) {
        listed[i].number = number_at(lines, first + i);
        listed[i].jump = listed[i].number - 1 > (first + i ? number_at(lines, first + i - 1) : 0);
    }
    for (size_t i = 0; lines->remarks && i < count; i++)
        listed[i].remarks = lines->remarks[first + i];
    listing_add_counts(&lines->listing, arena, listed, count);
    add_links(lines, listed, count);
    Block *block = ARENA_NEW(arena, Block, 1);
    *block = (Block){listed->number, first > 0 && count == BLOCK_LINES,
                     (Structs){&listed_line_shape, listed, count}};
    return block;
}

/* A user's template may go through the blocks more than once. */
static const void *make_block(const void *context, size_t index, Arena *arena) {
    SourceLines *lines = *(SourceLines *const *)context;
    if (index < lines->next_block)
        go_to_top(lines);
    for (; lines->next_block < index; arena_reset(arena))
        next_block(lines, arena);
    return next_block(lines, arena);
}

static void set_blocks(SourceLines *lines, Value *values) {
    static const Field fields[] = {FIELD(Block, start, FIELD_LINE),
                                   FIELD(Block, deferred, FIELD_FLAG),
                                   FIELD(Block, lines, FIELD_STRUCTS)};
    static const Shape shape = {sizeof(Block), fields, COUNT_OF(fields), make_block};
    SourceLines **context = ARENA_NEW(&lines->writer->arena, SourceLines *, 1);
    *context = lines;
    go_to_top(lines);
    value_set_structs(values, "blocks",
                      (Structs){&shape, context, (lines->count + BLOCK_LINES - 1) / BLOCK_LINES});
}

static void set_map(const SourceLines *lines, Value *values) {
    size_t cells = LESSER(lines->count, (size_t)MAP_WIDTH);
    Value *map = value_new_object(&lines->writer->arena), *stretch = NULL;
    Value *stretches = value_set_list(map, "stretches");
    value_set_number(map, "cells", cells);
    Listing listing = listing_start(lines->file->coverage, &lines->unrun, NULL, 1);
    LineStatus status = LINE_PLAIN;
    bool any_missed = false;
    size_t start = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        ListedLine line =
            listing_worst(&listing, number_at(lines, (cell + 1) * lines->count / cells - 1));
        if (line.status == LINE_PLAIN)
            continue;
        if (line.status == LINE_MISSED && !any_missed)
            value_set_number(values, "first_uncovered", line.number);
        any_missed |= line.status == LINE_MISSED;
        if (line.status != status) {
            status = line.status;
            start = cell;
            stretch = value_add_object(stretches);
            value_set_text(stretch, "state", listing_state(status));
            value_set_number(stretch, "number", line.number);
            value_set_number(stretch, "x", cell);
        }
        value_set_number(stretch, "width", cell + 1 - start);
    }
    value_set(values, "map", stretch ? map : NULL);
}

void source_lines_open(SourceLines *lines, PageWriter *writer, const SiteFile *file,
                       Value *values) {
    const SiteOptions *options = &writer->site->options;
    bool has_text = !options->no_source && options->sources.load &&
                    options->sources.load(options->sources.context, file->path, &writer->source);
    uint32_t text_lines = (uint32_t)source_line_count(&writer->source);
    *lines =
        (SourceLines){writer, file, text_lines, .others = lines_without_text(file, text_lines)};
    lines->count = text_lines + lines->others.count;
    if (file->coverage)
        unrun_spans_find(&lines->unrun, &file->coverage->records, &writer->source);
    value_set_flag(values, "has_unrun_parts", lines->unrun.count > 0);
    value_set_flag(values, "withheld", options->no_source);
    value_set_flag(values, "missing", !has_text && !options->no_source);
    value_set_flag(values, "too_short", has_text && lines->others.count > 0);
    set_blocks(lines, values);
    set_map(lines, values);
}

void source_lines_free(SourceLines *lines) {
    VECTOR_FREE(&lines->others);
    VECTOR_FREE(&lines->unrun);
}
