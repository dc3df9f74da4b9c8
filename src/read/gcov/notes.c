/* A FUNCTION record is followed by that function's BLOCKS, ARCS, LINES and CONDITIONS. */
#include "read/gcov/notes.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/number.h"
#include "base/path.h"

enum { OLDEST_GCC = 8, NEWEST_GCC = 16, WINDOW_BYTES = 32 << 10 };

static uint64_t offset_of(const Notes *notes) {
    return input_offset(notes->input) + notes->parsed_bytes;
}

static void advance(Notes *notes, size_t size) {
    notes->window.data += size;
    notes->window.size -= size;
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

/* It becomes the latest source. */
static const char *parse_source(Notes *notes, Str spelling) {
    if (spelling.size > LIMIT_PATH_BYTES)
        return "a path is longer than the limit of 4096 bytes";
    uint32_t source = object_source(&notes->sources, spelling);
    notes->function.touches_kept_source |= notes->sources.files.items[source].kept;
    return NULL;
}

static const char too_short[] = "a record is shorter than its contents";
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
    function->touches_kept_source = function->disordered = false;
    function->block_count = function->counted_arcs = 0;
    function->arcs.count = function->runs.count = function->lines.count = 0;
    function->decisions.count = 0;
    if (function->symbol.size > LIMIT_NAME_BYTES)
        return "a name is longer than the limit of 1048576 bytes";
    if (function->line > LIMIT_LINE_NUMBER || function->end_line > LIMIT_LINE_NUMBER)
        return line_past_limit;
    const char *problem = parse_source(notes, file);
    function->source = notes->sources.latest.source;
    if (function->touches_kept_source && !function->artificial)
        name_pool_prefetch(notes->sources.reading->names, buffer_str(&function->symbol));
    return problem;
}

static const char *parse_blocks(Notes *notes, Cursor *cursor) {
    if (notes->function.block_count != 0)
        return "a function has a second BLOCKS record";
    notes->function.block_count = notes->layout.major >= 8
                                      ? cursor_word(cursor)
                                      : (uint32_t)(cursor_left(cursor) / WORD_BYTES);
    return NULL;
}

/* Nearly all records are ARCS or LINES, so their parsers are inlined for each byte order. */
#define FOR_EACH_ORDER static inline __attribute__((always_inline))

FOR_EACH_ORDER const char *parse_arcs(NotedFunction *function, Str payload, bool swapped) {
    enum { NOTED_TREE = 1, NOTED_FAKE = 2, NOTED_FALLTHROUGH = 4, ARC_BYTES = 2 * WORD_BYTES };
    if (payload.size % ARC_BYTES != WORD_BYTES)
        return too_short;
    uint32_t source = word_at(payload.data, swapped), highest = source, counted = 0;
    size_t index = function->arcs.count, end = index + payload.size / ARC_BYTES;
    VECTOR_RESERVE(&function->arcs, end);
    NotedArc *arcs = function->arcs.items;
    if (index > 0 && source < arcs[index - 1].source)
        function->disordered = true;
    for (const char *at = payload.data + WORD_BYTES; index < end; index++, at += ARC_BYTES) {
        uint32_t target = word_at(at, swapped), flags = word_at(at + WORD_BYTES, swapped);
        arcs[index] = (NotedArc){0, source, target,
                                 (flags & NOTED_TREE ? ARC_ON_TREE : 0) |
                                     (flags & NOTED_FAKE ? ARC_FAKE : 0) |
                                     (flags & NOTED_FALLTHROUGH ? ARC_FALLTHROUGH : 0),
                                 (uint32_t)index};
        highest = GREATER(highest, target);
        counted += ~flags & NOTED_TREE;
    }
    function->arcs.count = end;
    function->counted_arcs += counted;
    return highest >= function->block_count ? no_such_block : NULL;
}

/* After the block: a zero, a file name and line numbers, any number of times. An empty name ends
 * the list. */
FOR_EACH_ORDER const char *parse_lines(Notes *notes, Str payload, bool swapped) {
    NotedFunction *function = &notes->function;
    if (payload.size < 3 * WORD_BYTES)
        return too_short;
    const char *at = payload.data + 2 * WORD_BYTES, *end = payload.data + payload.size;
    uint32_t block = word_at(payload.data, swapped);
    if (block >= function->block_count)
        return no_such_block;
    if (word_at(payload.data + WORD_BYTES, swapped) != 0)
        return "a line number comes before any file name";
    if (function->runs.count > 0 && block < VECTOR_LAST(&function->runs).block)
        function->disordered = true;
    VECTOR_RESERVE(&function->lines, function->lines.count + payload.size / WORD_BYTES);
    for (uint64_t size; (size = word_at(at, swapped)) != 0;) {
        size *= notes->layout.unit;
        if (size + 3 * WORD_BYTES > (size_t)(end - at))
            return too_short;
        const Name *latest = notes->sources.latest.text;
        if (size <= latest->size || memcmp(at + WORD_BYTES, latest->text, latest->size + 1) != 0) {
            Cursor cursor = cursor_over(str_between(at, end), &notes->layout);
            Str file = cursor_string(&cursor);
            const char *problem = cursor.overrun  ? too_short
                                  : file.size > 0 ? parse_source(notes, file)
                                                  : NULL;
            if (problem != NULL || file.size == 0)
                return problem;
        }
        uint32_t first = (uint32_t)function->lines.count, count = 0,
                 *lines = function->lines.items + first;
        for (at += WORD_BYTES + size; (lines[count] = word_at(at, swapped)) != 0; count++) {
            at += WORD_BYTES;
            if (lines[count] > LIMIT_LINE_NUMBER || end - at < 2 * WORD_BYTES)
                return lines[count] > LIMIT_LINE_NUMBER ? line_past_limit : too_short;
        }
        at += WORD_BYTES;
        function->lines.count += count;
        VECTOR_PUSH(&function->runs, (LineRun){block, notes->sources.latest.source, first, count});
    }
    return NULL;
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

static const char *parse_other_record(Notes *notes, uint32_t tag, Str payload) {
    Cursor cursor = cursor_over(payload, &notes->layout);
    const char *problem = tag == TAG_FUNCTION     ? parse_function(notes, &cursor)
                          : tag == TAG_BLOCKS     ? parse_blocks(notes, &cursor)
                          : tag == TAG_CONDITIONS ? parse_decisions(&notes->function, &cursor)
                                                  : NULL;
    return cursor.overrun ? too_short : problem;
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

static bool finish_function(Notes *notes, Error *error) {
    NotedFunction *function = &notes->function;
    /* Nearly every block has a record, so this bounds memory by the size of the file. */
    if (function->block_count < 2 || function->block_count > offset_of(notes) - function->offset)
        return FAIL_AT_BYTE(notes->input, function->offset, error,
                            "function %.*s claims %" PRIu32 " blocks; the file is cut or damaged",
                            STR_SHOWN(buffer_str(&function->symbol)), function->block_count);
    if (function->disordered) {
        VECTOR_SORT(&function->arcs, order_arcs);
        VECTOR_SORT(&function->runs, order_runs);
    }
    return true;
}

static bool refuse_cut_record(const Notes *notes, Error *error) {
    return FAIL_AT_BYTE(notes->input, offset_of(notes), error,
                        "the file ends in the middle of a record");
}

FOR_EACH_ORDER bool read_records(Notes *notes, bool swapped, bool *found, Error *error) {
    for (bool in_function = false;;) {
        bool whole = ensure(notes, RECORD_HEAD_BYTES);
        if (!whole && notes->window.size < WORD_BYTES)
            return notes->window.size == 0 || refuse_cut_record(notes, error);
        uint32_t tag = word_at(notes->window.data, swapped);
        if (tag == 0 || (tag == TAG_FUNCTION && in_function))
            return true;
        uint64_t size =
            whole ? (uint64_t)word_at(notes->window.data + WORD_BYTES, swapped) * notes->layout.unit
                  : 0;
        if (size > LIMIT_LINE_BYTES)
            return FAIL_AT_BYTE(notes->input, offset_of(notes), error,
                                "a record's length is past the limit of %d MiB",
                                LIMIT_LINE_BYTES >> 20);
        if (!ensure(notes, RECORD_HEAD_BYTES + (size_t)size))
            return refuse_cut_record(notes, error);
        if (tag == TAG_FUNCTION) {
            notes->function.offset = offset_of(notes);
            *found = in_function = true;
        }
        Str payload = {notes->window.data + RECORD_HEAD_BYTES, (size_t)size};
        const char *problem = !in_function       ? NULL
                              : tag == TAG_LINES ? parse_lines(notes, payload, swapped)
                              : tag == TAG_ARCS  ? parse_arcs(&notes->function, payload, swapped)
                                                 : parse_other_record(notes, tag, payload);
        if (problem != NULL)
            return FAIL_AT_BYTE(notes->input, offset_of(notes), error, "%s", problem);
        advance(notes, RECORD_HEAD_BYTES + (size_t)size);
    }
}

bool notes_next_function(Notes *notes, bool *found, Error *error) {
    *found = false;
    if (!(notes->layout.swapped ? read_records(notes, true, found, error)
                                : read_records(notes, false, found, error)))
        return false;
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
