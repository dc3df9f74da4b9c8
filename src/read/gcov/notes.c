/* A FUNCTION record is followed by that function's BLOCKS, ARCS, LINES and CONDITIONS. */
#include "read/gcov/notes.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/path.h"

enum { OLDEST_GCC = 8, NEWEST_GCC = 16, WINDOW_BYTES = 32 << 10 };

static uint64_t offset_of(const Notes *notes) {
    return input_offset(notes->input) + notes->parsed_bytes;
}

static void advance(Notes *notes, size_t size) {
    notes->window = str_drop(notes->window, size);
    notes->parsed_bytes += size;
}

/* Whether the window now holds that many bytes. */
static inline bool ensure(Notes *notes, size_t size) {
    if (notes->window.size >= size)
        return true;
    input_skip(notes->input, notes->parsed_bytes);
    notes->parsed_bytes = 0;
    notes->window = input_peek(notes->input, GREATER(size, WINDOW_BYTES));
    return notes->window.size >= size;
}

/* clang writes the file's stamp where GCC writes a checksum of each function's graph. */
static bool first_function_is_clangs(Cursor cursor, const Layout *layout) {
    if (cursor_word(&cursor) != TAG_FUNCTION)
        return layout->major < OLDEST_GCC; /* nothing to misread */
    cursor_bytes(&cursor, 3 * WORD_BYTES);
    return cursor_word(&cursor) == layout->stamp;
}

bool notes_open(Notes *notes, const Reading *reading, bool *known, Error *error) {
    *notes = (Notes){.input = reading->input, .sources = {.reading = reading}};
    const Layout *layout = &notes->layout;
    ensure(notes, WINDOW_BYTES);
    if (!layout_read(notes->window, MAGIC_NOTES, &notes->layout))
        return FAIL_AT_BYTE(notes->input, 0, error, "not a notes file: its header is wrong or cut");
    *known = layout->major <= NEWEST_GCC && layout->major * 10 + layout->minor >= 48;
    if (!*known)
        return true;
    Cursor cursor = cursor_over(str_drop(notes->window, layout->header_bytes), layout);
    Str folder = layout->major >= 9 ? cursor_string(&cursor) : STR("");
    if (layout->major >= 8)
        cursor_word(&cursor); /* whether unexecuted blocks are meaningful */
    if (cursor.overrun)
        return FAIL_AT_BYTE(notes->input, layout->header_bytes, error, "the header is cut short");
    if (reading->options->compile_dir != NULL)
        notes->sources.compile_dir =
            name_intern(reading->names, str_from(reading->options->compile_dir));
    else if (path_is_absolute(folder))
        notes->sources.compile_dir = name_intern(reading->names, folder);
    notes->by_clang = first_function_is_clangs(cursor, layout);
    *known = notes->by_clang || layout->major >= OLDEST_GCC;
    advance(notes, (size_t)(cursor.at - notes->window.data));
    return true;
}

/* Each of these parsers returns what is wrong with its record, or NULL. */

static const char *parse_source(Notes *notes, Str spelling, uint32_t *source) {
    if (spelling.size > LIMIT_PATH_BYTES)
        return "a path is longer than the limit of 4096 bytes";
    *source = object_source(&notes->sources, spelling);
    notes->function.touches_kept_source |= notes->sources.files.items[*source].kept;
    return NULL;
}

static const char line_past_limit[] = "a line number is past the limit of 2147483647";
static const char no_such_block[] = "a record names a block that its function does not have";

static const char *parse_function(Notes *notes, Cursor *cursor) {
    NotedFunction *function = &notes->function;
    unsigned major = notes->layout.major;
    function->ident = cursor_word(cursor);
    function->line_checksum = cursor_word(cursor);
    function->graph_checksum = cursor_word(cursor);
    function->symbol.size = 0;
    buffer_add(&function->symbol, cursor_string(cursor));
    function->artificial = major >= 8 && cursor_word(cursor) != 0 && !notes->by_clang;
    Str file = cursor_string(cursor);
    function->line = cursor_word(cursor);
    if (major >= 8)
        cursor_word(cursor); /* the column */
    function->end_line = major >= 8 ? cursor_word(cursor) : 0;
    function->by_clang = notes->by_clang;
    function->touches_kept_source = false;
    function->block_count = function->counted_arcs = 0;
    function->arcs.count = function->runs.count = function->lines.count = 0;
    function->decisions.count = 0;
    if (function->symbol.size > LIMIT_NAME_BYTES)
        return "a name is longer than the limit of 1048576 bytes";
    if (function->line > LIMIT_LINE_NUMBER || function->end_line > LIMIT_LINE_NUMBER)
        return line_past_limit;
    return parse_source(notes, file, &function->source);
}

static const char *parse_blocks(Notes *notes, Cursor *cursor) {
    if (notes->function.block_count != 0)
        return "a function has a second BLOCKS record";
    notes->function.block_count = notes->layout.major >= 8
                                      ? cursor_word(cursor)
                                      : (uint32_t)(cursor_left(cursor) / WORD_BYTES);
    return NULL;
}

static const char *parse_arcs(NotedFunction *function, Cursor *cursor) {
    enum { NOTED_TREE = 1, NOTED_FAKE = 2, NOTED_FALLTHROUGH = 4 };
    uint32_t source = cursor_word(cursor);
    if (source >= function->block_count)
        return no_such_block;
    while (cursor_left(cursor) > 0) {
        NotedArc arc = {.source = source,
                        .target = cursor_word(cursor),
                        .position = (uint32_t)function->arcs.count};
        uint32_t flags = cursor_word(cursor);
        if (arc.target >= function->block_count)
            return no_such_block;
        arc.flags = (flags & NOTED_TREE ? ARC_ON_TREE : 0) | (flags & NOTED_FAKE ? ARC_FAKE : 0) |
                    (flags & NOTED_FALLTHROUGH ? ARC_FALLTHROUGH : 0);
        function->counted_arcs += !(flags & NOTED_TREE);
        VECTOR_PUSH(&function->arcs, arc);
    }
    return NULL;
}

/* After the block: line numbers, or a zero and then a file name. An empty name ends the list. */
static const char *parse_lines(Notes *notes, Cursor *cursor) {
    NotedFunction *function = &notes->function;
    uint32_t block = cursor_word(cursor);
    if (block >= function->block_count)
        return no_such_block;
    for (LineRun *run = NULL;;) {
        uint32_t line = cursor_word(cursor);
        if (line == 0) {
            Str file = cursor_string(cursor);
            if (file.size == 0)
                return NULL;
            VECTOR_PUSH(&function->runs, (LineRun){block, 0, (uint32_t)function->lines.count, 0});
            run = &VECTOR_LAST(&function->runs);
            const char *problem = parse_source(notes, file, &run->source);
            if (problem != NULL)
                return problem;
        } else if (run == NULL || line > LIMIT_LINE_NUMBER) {
            return run ? line_past_limit : "a line number comes before any file name";
        } else {
            VECTOR_PUSH(&function->lines, line);
            run->line_count++;
        }
    }
}

static const char *parse_decisions(NotedFunction *function, Cursor *cursor) {
    while (cursor_left(cursor) > 0) {
        Decision decision = {.block = cursor_word(cursor)};
        decision.terms = cursor_word(cursor);
        if (decision.block >= function->block_count)
            return no_such_block;
        if (decision.terms > MAX_TERMS)
            return "a decision has more than 64 terms";
        VECTOR_PUSH(&function->decisions, decision);
    }
    return NULL;
}

static const char *parse_record(Notes *notes, uint32_t tag, Str payload, bool in_function) {
    Cursor cursor = cursor_over(payload, &notes->layout);
    const char *problem = NULL;
    if (tag == TAG_FUNCTION)
        problem = parse_function(notes, &cursor);
    else if (!in_function)
        return NULL;
    else if (tag == TAG_LINES)
        problem = parse_lines(notes, &cursor);
    else if (tag == TAG_ARCS)
        problem = parse_arcs(&notes->function, &cursor);
    else if (tag == TAG_BLOCKS)
        problem = parse_blocks(notes, &cursor);
    else if (tag == TAG_CONDITIONS)
        problem = parse_decisions(&notes->function, &cursor);
    return cursor.overrun ? "a record is shorter than its contents" : problem;
}

static int order_arcs(const void *left, const void *right) {
    const NotedArc *a = left, *b = right;
    return a->source != b->source ? ORDER_OF(a->source, b->source)
                                  : ORDER_OF(a->position, b->position);
}

static int order_runs(const void *left, const void *right) {
    const LineRun *a = left, *b = right;
    if (a->block != b->block)
        return ORDER_OF(a->block, b->block);
    return a->first_line != b->first_line ? ORDER_OF(a->first_line, b->first_line)
                                          : ORDER_OF(a->line_count, b->line_count);
}

/* Compilers mostly write blocks in order, but the format does not promise it. */
static void order_by_block(NotedFunction *function) {
    for (size_t i = 1; i < function->arcs.count; i++)
        if (function->arcs.items[i].source < function->arcs.items[i - 1].source)
            VECTOR_SORT(&function->arcs, order_arcs);
    for (size_t i = 1; i < function->runs.count; i++)
        if (function->runs.items[i].block < function->runs.items[i - 1].block)
            VECTOR_SORT(&function->runs, order_runs);
}

static bool finish_function(Notes *notes, Error *error) {
    NotedFunction *function = &notes->function;
    /* Nearly every block has a record, so this bounds memory by the size of the file. */
    if (function->block_count < 2 || function->block_count > offset_of(notes) - function->offset)
        return FAIL_AT_BYTE(notes->input, function->offset, error,
                            "function %.*s claims %" PRIu32 " blocks; the file is cut or damaged",
                            STR_SHOWN(buffer_str(&function->symbol)), function->block_count);
    order_by_block(function);
    return true;
}

bool notes_next_function(Notes *notes, bool *found, Error *error) {
    *found = false;
    while (ensure(notes, RECORD_HEAD_BYTES) || notes->window.size > 0) {
        Cursor head = cursor_over(notes->window, &notes->layout);
        uint32_t tag = cursor_word(&head);
        if (!head.overrun && (tag == 0 || (tag == TAG_FUNCTION && *found)))
            break;
        uint64_t size = (uint64_t)cursor_word(&head) * notes->layout.unit;
        if (size > LIMIT_LINE_BYTES)
            return FAIL_AT_BYTE(notes->input, offset_of(notes), error,
                                "a record's length is past the limit of %d MiB",
                                LIMIT_LINE_BYTES >> 20);
        if (head.overrun || !ensure(notes, RECORD_HEAD_BYTES + (size_t)size))
            return FAIL_AT_BYTE(notes->input, offset_of(notes), error,
                                "the file ends in the middle of a record");
        if (tag == TAG_FUNCTION) {
            notes->function.offset = offset_of(notes);
            *found = true;
        }
        const char *problem = parse_record(
            notes, tag, (Str){notes->window.data + RECORD_HEAD_BYTES, (size_t)size}, *found);
        if (problem != NULL)
            return FAIL_AT_BYTE(notes->input, offset_of(notes), error, "%s", problem);
        advance(notes, RECORD_HEAD_BYTES + (size_t)size);
    }
    /* clang ends its notes with zeros. GCC does not, but gives every function a line. */
    if (*found && notes->window.size == 0 &&
        (notes->by_clang || (notes->function.runs.count == 0 && !notes->function.artificial)))
        return FAIL_AT_BYTE(notes->input, offset_of(notes), error,
                            "the file ends in the middle of a function");
    return !*found || finish_function(notes, error);
}

void notes_close(Notes *notes) {
    NotedFunction *function = &notes->function;
    object_sources_free(&notes->sources);
    buffer_free(&function->symbol);
    VECTOR_FREE(&function->arcs);
    VECTOR_FREE(&function->runs);
    VECTOR_FREE(&function->lines);
    VECTOR_FREE(&function->decisions);
    VECTOR_FREE(&function->blocks);
}
