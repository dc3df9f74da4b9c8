/* Lines are first painted with events, such as the start of a colour, and then written out by
 * stopping at each. Every stop takes the same steps, so that few branches depend on the text. */
#include "emit/site/syntax.h"

#include "base/escape.h"

#define PLACEHOLDER "covlap-token-text"

/* What happens before a byte: the sum of a colour that opens, COLOUR_COUNT times one that closes,
 * and these. */
enum { EVENT_COLOURS = 31, EVENT_OPEN_UNRUN = 32, EVENT_CLOSE_UNRUN = 64 };

typedef struct {
    Str open, close;
} Element;

static bool load_element(Element *element, const char *kind, Renderer *renderer, Arena *arena,
                         Error *error) {
    Value *values = value_new_object(arena);
    value_set_flag(values, kind, true);
    value_set_text(values, "text", STR(PLACEHOLDER));
    Buffer out = {0};
    bool ok = template_render(renderer, (Rendering){.template = "token.html", .values = values},
                              &out, error);
    Str text = arena_copy_padded(arena, str_trim(buffer_str(&out)));
    size_t at = str_find(text, STR(PLACEHOLDER));
    *element = at == STR_NOT_FOUND
                   ? (Element){str_take(text, 0), str_take(text, 0)}
                   : (Element){str_take(text, at), str_drop(text, at + strlen(PLACEHOLDER))};
    buffer_free(&out);
    return ok;
}

/* Quotes and ">" mean nothing between tags, and source is full of them, so they stay as they are.
 */
static void load_spellings(SyntaxMarkup *markup) {
    for (int byte = 0; byte < 127; byte++)
        if (byte >= ' ' || byte == '\t' || byte == '\n')
            markup->spellings[byte] = (Spelling){{(char)byte}, 1};
    markup->spellings['&'] = (Spelling){"&amp;", 5};
    markup->spellings['<'] = (Spelling){"&lt;", 4};
    char same[128] = "\t";
    for (size_t byte = ' ', count = 1; byte < 127; byte++)
        if (markup->spellings[byte].size == 1)
            same[count++] = (char)byte;
    markup->unchanged = byte_set_of(same);
}

bool syntax_load_markup(SyntaxMarkup *markup, const TemplateSet *templates, Arena *arena,
                        Error *error) {
    static const char *const kinds[] = {"unrun", "keyword", "comment", "string", "directive"};
    Element elements[COLOUR_COUNT] = {0};
    Renderer *renderer = renderer_new(templates);
    bool ok = true;
    for (size_t i = 0; ok && i < COLOUR_COUNT; i++)
        ok = load_element(&elements[i], kinds[i], renderer, arena, error);
    renderer_free(renderer);
    markup->open_unrun = elements[COLOUR_NONE].open;
    markup->close_unrun = elements[COLOUR_NONE].close;
    elements[COLOUR_NONE] = (Element){0};
    size_t longest = 0;
    for (size_t i = 0; i < COUNT_OF(markup->changes); i++) {
        markup->changes[i] =
            arena_copy_padded(arena, arena_join(arena, elements[i / COLOUR_COUNT].close,
                                                elements[i % COLOUR_COUNT].open));
        longest = GREATER(longest, markup->changes[i].size);
    }
    markup->most_per_byte =
        longest + markup->open_unrun.size + markup->close_unrun.size + sizeof(Spelling);
    load_spellings(markup);
    markup->words = byte_set_of(WORD_BYTES);
    markup->small_letters = byte_set_of(SMALL_LETTERS);
    keywords_index(&markup->keywords);
    return ok;
}

void highlighter_start(Highlighter *state, const SyntaxMarkup *markup, Str path,
                       const SourceText *source, uint32_t line, const LineSpans *unrun) {
    state->markup = markup;
    state->source = source;
    state->line = line;
    state->lexer = lexer_start(language_of(path), source_from(source, line));
    if (state->lexer.language->id == LANGUAGE_OTHER)
        state->lexer.at = state->lexer.end;
    lexer_next_special(&state->lexer);
    state->unrun = state->unrun_end = NULL;
    if (unrun->count > 0) {
        state->unrun = unrun->items + FIRST_FROM(LineSpan, unrun, line);
        state->unrun_end = unrun->items + unrun->count;
    }
}

/* The lines at hand. Each array has a place for the byte after them too. */
typedef struct {
    Str text;
    uint8_t *events;
    uint64_t *stops;    /* the bytes that have an event, or are not copied as they are */
    uint64_t *specials; /* for bits_within */
    uint64_t *words, *small_letters;
} Canvas;

static inline void paint(const Canvas *canvas, Str text, unsigned opening, unsigned closing) {
    size_t first = (size_t)(text.data - canvas->text.data), end = first + text.size;
    canvas->events[first] += (uint8_t)opening;
    canvas->events[end] += (uint8_t)closing;
    bitmap_set(canvas->stops, first);
    bitmap_set(canvas->stops, end);
}

static void paint_special(const Canvas *canvas, const Span *span) {
    static const Colour colours[] = {[SPAN_STRING] = COLOUR_STRING,
                                     [SPAN_COMMENT] = COLOUR_COMMENT,
                                     [SPAN_DIRECTIVE] = COLOUR_DIRECTIVE};
    Colour colour = colours[span->kind];
    const char *top = canvas->text.data, *first = GREATER(span->text.data, top);
    Str text =
        str_between(first, LESSER(span->text.data + span->text.size, top + canvas->text.size));
    bitmap_flip(canvas->specials, (size_t)(first - top));
    bitmap_flip(canvas->specials, (size_t)(first - top) + text.size - 1);
    if (!span->has_lines)
        paint(canvas, text, colour, colour * COLOUR_COUNT);
    else
        for (Str line; str_next_line(&text, &line);)
            if (line.size > 0)
                paint(canvas, line, colour, colour * COLOUR_COUNT);
}

/* Lists the words that may be keywords. Each is cut where a keyword would have to end. */
static size_t list_possible_keywords(Highlighter *state, const Canvas *canvas) {
    const Keywords *keywords = &state->markup->keywords;
    LanguageId language = state->lexer.language->id;
    size_t count = 0;
    uint64_t in_special = 0, in_word = 0;
    for (size_t i = 0; i < window_count(canvas->text.size); i++) {
        VECTOR_RESERVE(&state->words, count + WINDOW_SIZE);
        Str *words = state->words.items;
        uint64_t hidden = bits_within(canvas->specials[i], &in_special) | canvas->specials[i];
        for (uint64_t starts =
                 canvas->small_letters[i] & ~(canvas->words[i] << 1 | in_word | hidden);
             starts != 0; starts &= starts - 1) {
            const char *first = canvas->text.data + i * WINDOW_SIZE + __builtin_ctzll(starts);
            ByteBlock bytes = byte_block_at(first);
            Str word = {first, (size_t)__builtin_ctz(~byte_block_bits(
                                   byte_block_within(bytes, '_', 'z') & (bytes != '`')))};
            words[count] = word;
            count += keywords_may_contain(keywords, language, word);
        }
        in_word = canvas->words[i] >> (WINDOW_SIZE - 1);
    }
    return count;
}

/* Keywords with one space between them share an element. */
static void paint_keywords(Highlighter *state, const Canvas *canvas) {
    enum { CLOSE = COLOUR_KEYWORD * COLOUR_COUNT };
    size_t count = list_possible_keywords(state, canvas);
    const char *last_end = NULL;
    for (size_t i = 0; i < count; i++) {
        Str word = state->words.items[i];
        if (lexer_is_word_byte(word.data[word.size]) ||
            !keywords_contain(&state->markup->keywords, state->lexer.language->id, word))
            continue;
        if (last_end && last_end + 1 == word.data && *last_end == ' ')
            paint(canvas, (Str){last_end, word.size + 1}, (uint8_t)-CLOSE, CLOSE);
        else
            paint(canvas, word, COLOUR_KEYWORD, CLOSE);
        last_end = word.data + word.size;
    }
}

static Canvas paint_lines(Highlighter *state, Str text) {
    const SyntaxMarkup *markup = state->markup;
    size_t windows = window_count(text.size + 1);
    VECTOR_ZEROED(&state->events, text.size + 1);
    VECTOR_ZEROED(&state->bitmaps, 4 * windows);
    uint64_t *bits = state->bitmaps.items;
    Canvas canvas = {text,           state->events.items, bits,
                     bits + windows, bits + 2 * windows,  bits + 3 * windows};
    byte_set_mark(&markup->unchanged, text, canvas.stops);
    for (size_t i = 0; i < window_count(text.size); i++)
        canvas.stops[i] ^= window_bits(i * WINDOW_SIZE, text.size);
    byte_set_mark(&markup->words, text, canvas.words);
    byte_set_mark(&markup->small_letters, text, canvas.small_letters);

    Lexer *lexer = &state->lexer;
    for (const char *end = text.data + text.size; text.size > 0 && lexer->special.text.data < end;
         lexer_next_special(lexer)) {
        paint_special(&canvas, &lexer->special);
        if (lexer->at > end)
            break;
    }
    paint_keywords(state, &canvas);
    for (; state->unrun != state->unrun_end && state->unrun->line < state->line; state->unrun++)
        paint(&canvas, line_span_text(state->unrun, state->source), EVENT_OPEN_UNRUN,
              EVENT_CLOSE_UNRUN);
    return canvas;
}

/* Marks go inside colours, so the two nest however they overlap. */
static char *put_marked_change(char *out, const SyntaxMarkup *markup, unsigned event,
                               bool *marked) {
    if (*marked && event != 0)
        out = put_padded(out, markup->close_unrun);
    out = put_padded(out, markup->changes[event & EVENT_COLOURS]);
    *marked = event & EVENT_OPEN_UNRUN || (*marked && !(event & EVENT_CLOSE_UNRUN));
    return *marked && event != 0 ? put_padded(out, markup->open_unrun) : out;
}

/* Control characters and all that is not ASCII, up to the next event. The CR of a line end is
 * dropped. Returns where they end. */
static size_t add_odd_bytes(Highlighter *state, const Canvas *canvas, size_t first) {
    Str text = canvas->text;
    size_t end = first + 1;
    while (end < text.size && canvas->events[end] == 0 &&
           state->markup->spellings[(unsigned char)text.data[end]].size == 0)
        end++;
    Str run = str_drop(str_take(text, end), first);
    if (end >= text.size || text.data[end] == '\n')
        str_strip_suffix(&run, STR("\r"));
    escape_markup(&state->out, run);
    return end;
}

static void write_lines(Highlighter *state, const Canvas *canvas) {
    const SyntaxMarkup *markup = state->markup;
    const char *text = canvas->text.data;
    const uint8_t *events = canvas->events;
    size_t *start = state->starts.items + 1, written = 0;
    size_t room = (WINDOW_SIZE + 1) * markup->most_per_byte + WINDOW_SIZE + MARKUP_SLACK;
    bool marked = false;
    for (size_t i = 0; i < window_count(canvas->text.size + 1); i++) {
        size_t needed = (i + 1) * WINDOW_SIZE - LESSER(written, i * WINDOW_SIZE) + room;
        char *out = buffer_reserve(&state->out, needed), *base = state->out.data;
        for (uint64_t stops = canvas->stops[i]; stops != 0; stops &= stops - 1) {
            size_t at = i * WINDOW_SIZE + (size_t)__builtin_ctzll(stops);
            if (at < written)
                continue;
            out = put_in_blocks(out, (Str){text + written, at - written}, WINDOW_SIZE);
            out = marked || events[at] > EVENT_COLOURS
                      ? put_marked_change(out, markup, events[at], &marked)
                      : put_padded(out, markup->changes[events[at]]);
            unsigned char byte = (unsigned char)text[at];
            const Spelling *spelling = &markup->spellings[byte];
            memcpy(out, spelling, sizeof *spelling);
            out += spelling->size;
            written = at + 1;
            *start = (size_t)(out - base);
            start += byte == '\n';
            if (spelling->size == 0) {
                state->out.size = (size_t)(out - base);
                written = add_odd_bytes(state, canvas, at);
                out = buffer_reserve(&state->out, needed);
                base = state->out.data;
            }
        }
        state->out.size = (size_t)(out - base);
    }
}

void highlighter_advance(Highlighter *state, uint32_t count) {
    Str text = source_from(state->source, state->line);
    state->line += count;
    text.size -= source_from(state->source, state->line).size;
    state->out.size = 0;
    VECTOR_RESERVE(&state->starts, (size_t)count + 2); /* write_lines writes one ahead */
    VECTOR_ZEROED(&state->starts, (size_t)count + 1);
    if (text.size == 0)
        return;
    Canvas canvas = paint_lines(state, text);
    bool is_open = !str_ends_with(text, STR("\n"));
    if (is_open)
        bitmap_set(canvas.stops, text.size);
    write_lines(state, &canvas);
    state->starts.items[count] = state->out.size += is_open;
}

void highlighter_free(Highlighter *state) {
    buffer_free(&state->out);
    VECTOR_FREE(&state->starts);
    VECTOR_FREE(&state->events);
    VECTOR_FREE(&state->bitmaps);
    VECTOR_FREE(&state->words);
}
