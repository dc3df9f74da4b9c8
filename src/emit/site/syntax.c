#include "emit/site/syntax.h"

#include "base/escape.h"

#define PLACEHOLDER "covlap-token-text"

bool syntax_load_markup(SyntaxMarkup *markup, const TemplateSet *templates, Arena *arena,
                        Error *error) {
    static const char *const names[COLOUR_COUNT] = {"keyword", "comment", "string", "directive",
                                                    "unrun"};
    keywords_index(&markup->keywords);
    Renderer *renderer = renderer_new(templates);
    Buffer out = {0};
    bool ok = true;
    for (size_t token = 0; ok && token < COLOUR_COUNT; token++) {
        Value *values = value_new_object(arena);
        value_set_flag(values, names[token], true);
        value_set_text(values, "text", STR(PLACEHOLDER));
        out.size = 0;
        ok = template_render(renderer, (Rendering){.template = "token.html", .values = values},
                             &out, error);
        Str text = arena_copy(arena, str_trim(buffer_str(&out)));
        size_t at = str_find(text, STR(PLACEHOLDER));
        if (at != STR_NOT_FOUND) {
            markup->open[token] = str_take(text, at);
            markup->close[token] = str_drop(text, at + strlen(PLACEHOLDER));
        }
    }
    buffer_free(&out);
    renderer_free(renderer);
    return ok;
}

SyntaxState syntax_start(Str path, const LineSpans *unrun) {
    return (SyntaxState){{.language = language_of(path), .skips_marks = true}, unrun, 0};
}

/* Quotes and ">" mean nothing between tags, and source is full of them, so they stay as they are.
 */
static inline bool needs_escape(char byte) {
    return ((signed char)byte < ' ' && byte != '\t') || byte == '&' || byte == '<' || byte == 127;
}

/* Copies whole blocks, for which both the source and the buffer have room. */
static inline const char *add_clean_text(Buffer *out, const char *at, const char *end) {
    char *next = buffer_reserve(out, (size_t)(end - at) + BYTE_BLOCK_SIZE);
    for (size_t size = BYTE_BLOCK_SIZE; size == BYTE_BLOCK_SIZE && at < end;
         at += size, next += size) {
        ByteBlock bytes = byte_block_at(at);
        unsigned stops = byte_block_bits(((bytes < ' ') & (bytes != '\t')) | (bytes == '&') |
                                         (bytes == '<') | (bytes == 127));
        size = (size_t)__builtin_ctz(stops | 1U << LESSER(end - at, BYTE_BLOCK_SIZE));
        memcpy(next, &bytes, sizeof bytes);
    }
    out->size = (size_t)(next - out->data);
    return at;
}

static inline void add_text(Buffer *out, const char *at, const char *end) {
    while (at < end) {
        const char *start;
        at = add_clean_text(out, at, end);
        for (start = at; at < end && needs_escape(*at);)
            at++;
        if (start < at)
            escape_markup(out, str_between(start, at));
    }
}

/* COLOUR_COUNT if it has none. */
static inline int colour_of(const SyntaxMarkup *markup, const Language *language, Span span) {
    switch (span.kind) {
    case SPAN_WORD:
        return keywords_contain(&markup->keywords, language, span.text) ? COLOUR_KEYWORD
                                                                        : COLOUR_COUNT;
    case SPAN_STRING:
        return COLOUR_STRING;
    case SPAN_COMMENT:
        return COLOUR_COMMENT;
    case SPAN_DIRECTIVE:
        return COLOUR_DIRECTIVE;
    default:
        return COLOUR_COUNT;
    }
}

/* The spans of the line at hand that are not yet behind. */
typedef struct {
    const SyntaxMarkup *markup;
    Str line;
    const LineSpan *span, *end;
    bool marked;
} Marker;

/* Marks go inside colours, so the two nest however they overlap. */
static void add_marked_text(Marker *marker, Buffer *out, const char *at, const char *end) {
    for (; marker->span != marker->end; marker->span++) {
        Str text = str_trim(str_drop(str_take(marker->line, marker->span->end_column - 1),
                                     marker->span->column - 1));
        const char *first = GREATER(text.data, at), *last = LESSER(text.data + text.size, end);
        if (first < last) {
            add_text(out, at, first);
            buffer_add(out, marker->markup->open[COLOUR_UNRUN]);
            add_text(out, first, at = last);
            buffer_add(out, marker->markup->close[COLOUR_UNRUN]);
            marker->marked = true;
        }
        if (text.data + text.size > end)
            break;
    }
    add_text(out, at, end);
}

static inline void add_piece(Marker *marker, Buffer *out, const char *at, const char *end) {
    if (marker->span == marker->end)
        add_text(out, at, end);
    else
        add_marked_text(marker, out, at, end);
}

bool syntax_add_line(const SyntaxMarkup *markup, SyntaxState *state, uint32_t number, Str line,
                     Buffer *out) {
    Marker marker = {markup, line, .marked = false};
    for (const LineSpans *all = state->unrun;
         state->next_span < all->count && all->items[state->next_span].line <= number;
         state->next_span++) {
        const LineSpan *span = &all->items[state->next_span];
        marker.span = marker.span || span->line < number ? marker.span : span;
        marker.end = marker.span ? span + 1 : NULL;
    }
    Lexer *lexer = &state->lexer;
    lexer_start_line(lexer, line);
    const char *written = lexer->begin;
    for (Span span; lexer->language->id != LANGUAGE_OTHER && lexer_next(lexer, &span);) {
        int colour = colour_of(markup, lexer->language, span);
        if (colour == COLOUR_COUNT)
            continue;
        add_piece(&marker, out, written, span.text.data);
        written = span.text.data + span.text.size;
        buffer_add(out, markup->open[colour]);
        add_piece(&marker, out, span.text.data, written);
        buffer_add(out, markup->close[colour]);
    }
    add_piece(&marker, out, written, lexer->end);
    return marker.marked;
}
