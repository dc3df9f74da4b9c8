#include "emit/site/syntax.h"

#include "base/byte_set.h"
#include "base/escape.h"
static inline ByteBlock lexer_word_bytes(ByteBlock bytes) {
    return byte_block_within(bytes | 0x20, 'a', 'z') | byte_block_within(bytes, '0', '9') |
           (bytes == '_') | (bytes == '$') | (bytes < 0);
}
#define window_bits wb
static inline uint64_t window_bits(const char *window, const char *end) {    return UINT64_MAX >> (WINDOW_SIZE - LESSER(end - window, WINDOW_SIZE));}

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
        Str text = arena_copy_padded(arena, str_trim(buffer_str(&out)));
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

static void take_unrun_text(Highlighter *state) {
    const LineSpan *span = state->unrun;
    state->unrun_text =
        span == state->unrun_end ? (Str){state->lexer.end, 0} : line_span_text(span, state->source);
}

void highlighter_start(Highlighter *state, const SyntaxMarkup *markup, Str path,
                       const SourceText *source, uint32_t line, const LineSpans *unrun) {
    *state = (Highlighter){markup,
                           source,
                           lexer_start(language_of(path), source_from(source, line)),
                           .line = line,
                           .out = state->out,
                           .starts = state->starts};
    state->written = state->lexer.at;
    if (state->lexer.language->id == LANGUAGE_OTHER)
        state->lexer.at = state->lexer.end;
    lexer_next_special(&state->lexer);
    if (unrun->count > 0) {
        state->unrun = unrun->items + FIRST_FROM(LineSpan, unrun, line);
        state->unrun_end = unrun->items + unrun->count;
    }
    take_unrun_text(state);
}

/* Quotes and ">" mean nothing between tags, and source is full of them, so they stay as they are.
 */
static inline ByteBlock escaped_bytes(ByteBlock bytes) {
    return ((bytes < ' ') & (bytes != '\t') & (bytes != '\n')) | (bytes == '&') | (bytes == '<') |
           (bytes == 127);
}

/* Copies whole blocks, for which both the source and the buffer have room. */
static inline void add_clean_text(Highlighter *state, const char *end) {
    size_t size = (size_t)(end - state->written);
    char *next = buffer_reserve(&state->out, size + WINDOW_SIZE);
    const char *from = state->written;
    for (size_t at = 0; at < size; at += WINDOW_SIZE)
        memcpy(next + at, from + at, WINDOW_SIZE);
    state->out.size += size;
    state->written = end;
}

/* From `written` on. The CR of a line end is dropped. */
static void add_escaped_run(Highlighter *state, const char *end) {
    const char *at = state->written;
    while (at < end && byte_block_bits(escaped_bytes(byte_block_at(at))) & 1)
        at++;
    Str run = str_between(state->written, at);
    if (at == state->lexer.end || *at == '\n')
        str_strip_suffix(&run, STR("\r"));
    if (str_equal(run, STR("&")) || str_equal(run, STR("<")))
        buffer_add(&state->out, run.data[0] == '&' ? STR("&amp;") : STR("&lt;"));
    else
        escape_markup(&state->out, run);
    state->written = at;
}

static inline void add_text(Highlighter *state, const char *end) {
    for (const char *at = state->written; at < end;) {
        unsigned stops = byte_block_bits(escaped_bytes(byte_block_at(at)));
        at += stops ? __builtin_ctz(stops) : BYTE_BLOCK_SIZE;
        if (stops && at < end) {
            add_clean_text(state, at);
            add_escaped_run(state, end);
            at = state->written;
        }
    }
    add_clean_text(state, end);
}

/* Marks go inside colours, so the two nest however they overlap. */
static void add_marked_text(Highlighter *state, const char *end) {
    while (state->unrun_text.data < end && state->written < end) {
        const char *first = state->unrun_text.data, *last = first + state->unrun_text.size;
        add_text(state, GREATER(first, state->written));
        buffer_add_padded(&state->out, state->markup->open[COLOUR_UNRUN]);
        add_text(state, LESSER(last, end));
        buffer_add_padded(&state->out, state->markup->close[COLOUR_UNRUN]);
        if (last <= end) {
            state->unrun++;
            take_unrun_text(state);
        }
    }
    add_text(state, end);
}

/* Before the next mark, nothing is left to be escaped. */
static inline void add_up_to(Highlighter *state, const char *end) {
    if (state->unrun_text.data < end)
        add_marked_text(state, end);
    else
        add_clean_text(state, end);
}

/* Keywords with one space between them share an element. */
static void add_keyword(Highlighter *state, Str word) {
    bool joins = state->written == state->keyword_end && word.data == state->written + 1 &&
                 *state->written == ' ';
    state->keyword_end = word.data + word.size;
    if (joins) {
        state->out.size -= state->markup->close[COLOUR_KEYWORD].size;
    } else {
        add_up_to(state, word.data);
        buffer_add_padded(&state->out, state->markup->open[COLOUR_KEYWORD]);
    }
    add_up_to(state, word.data + word.size);
    buffer_add_padded(&state->out, state->markup->close[COLOUR_KEYWORD]);
}

/* Text is copied only when something interrupts it. Returns where the next window starts. */
static inline const char *add_window(Highlighter *state, const char *window, const char *end,
                                     bool in_word) {
    uint64_t words = 0, lower = 0, escaped = 0, line_ends = 0;
#pragma GCC unroll 4
    for (unsigned at = 0; at < WINDOW_SIZE; at += BYTE_BLOCK_SIZE) {
        ByteBlock bytes = byte_block_at(window + at);
        words |= (uint64_t)byte_block_bits(lexer_word_bytes(bytes)) << at;
        lower |= (uint64_t)byte_block_bits(byte_block_within(bytes, 'a', 'z')) << at;
        escaped |= (uint64_t)byte_block_bits(escaped_bytes(bytes)) << at;
        line_ends |= (uint64_t)byte_block_bits(bytes == '\n') << at;
    }
    words &= window_bits(window, end);
    unsigned cut_size = (unsigned)__builtin_clzll(~words | 1); /* of a word that may go on */
    const char *next = LESSER(window + WINDOW_SIZE - (cut_size <= LONGEST_KEYWORD) * cut_size, end);
    uint64_t events =
        ((lower & ~(words << 1 | in_word)) | escaped | line_ends) & window_bits(window, next);
    const Keywords *keywords = &state->markup->keywords;
    size_t *start = state->starts.items + state->starts.count;
    for (; events != 0; events &= events - 1) {
        unsigned bit = (unsigned)__builtin_ctzll(events);
        Str word = {window + bit, (size_t)__builtin_ctzll(~(words >> bit | 1) | 1ULL << 63)};
        if (keywords_may_contain(keywords, word) | (escaped >> bit & 1) |
            (word.data > state->unrun_text.data)) {
            if (word.data < state->written)
                continue;
            if (word.data < state->unrun_text.data && escaped >> bit & 1) {
                add_clean_text(state, word.data);
                add_escaped_run(state, LESSER(end, state->unrun_text.data));
            } else if (line_ends >> bit & 1) {
                add_up_to(state, word.data);
            } else if (keywords_contain(keywords, state->lexer.language, word)) {
                add_keyword(state, word);
            }
        }
        *start = state->out.size + (size_t)(word.data + 1 - state->written);
        start += line_ends >> bit & 1;
    }
    state->starts.count = (size_t)(start - state->starts.items);
    return next;
}

static void add_plain(Highlighter *state, const char *end) {
    const char *first = state->written;
    for (const char *at = first; at < end;)
        at = add_window(state, at, end, at > first && lexer_is_word_byte(at[-1]));
    add_up_to(state, end);
}

static void add_special(Highlighter *state, const char *end) {
    static const Colour colours[] = {[SPAN_STRING] = COLOUR_STRING,
                                     [SPAN_COMMENT] = COLOUR_COMMENT,
                                     [SPAN_DIRECTIVE] = COLOUR_DIRECTIVE};
    SpanKind kind = state->lexer.special.kind;
    while (state->written < end) {
        const char *line_end = memchr(state->written, '\n', (size_t)(end - state->written));
        const char *last = line_end ? line_end : end;
        bool shows = kind != SPAN_NUMBER && last > state->written + (*state->written == '\r');
        if (shows)
            buffer_add_padded(&state->out, state->markup->open[colours[kind]]);
        add_marked_text(state, last);
        if (shows)
            buffer_add_padded(&state->out, state->markup->close[colours[kind]]);
        if (line_end) {
            add_clean_text(state, line_end + 1);
            state->starts.items[state->starts.count++] = state->out.size;
        }
    }
}

void highlighter_advance(Highlighter *state, uint32_t count) {
    state->line += count;
    const char *end = state->lexer.end - source_from(state->source, state->line).size;
    state->out.size = 0;
    VECTOR_RESERVE(&state->starts, (size_t)count + 2);
    state->starts.items[0] = 0;
    state->starts.count = 1;
    while (state->written < end) {
        const char *first = state->lexer.special.text.data, *last = first + state->lexer.special.text.size;
        if (state->written < first)
            add_plain(state, LESSER(first, end));
        add_special(state, LESSER(last, end));
        if (state->written == last && state->lexer.special.kind != SPAN_END)
            lexer_next_special(&state->lexer);
    }
    if (state->starts.count == count) { /* the source's last line has no end */
        buffer_add_byte(&state->out, '\n');
        VECTOR_PUSH(&state->starts, state->out.size);
    }
}

void highlighter_free(Highlighter *state) {
    buffer_free(&state->out);
    VECTOR_FREE(&state->starts);
}
