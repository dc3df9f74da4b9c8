/* Splits a file into tokens, a stretch of lines at a time. Bitmaps say where tokens start and end,
 * so that no branch depends on a token. Line ends and comments are written as tokens too, and the
 * next token takes their place. */
#include "base/byte_set.h"
#include "source/brackets.h"
#include "source/lexer.h"

enum { STRETCH_LINES = 256, MAX_UNMATCHED = 256 }; /* so that all is still in the cache */

enum { BYTES_PER_TOKEN = 4 }; /* most files have more, and so their tokens never move */

/* A token's first byte is its code, unless one of these or a pair's mark replaces it. */
enum { CODE_COMMENT = 1, CODE_STRING, CODE_DIRECTIVE };

static const char pairs[][3] = {
    [MARK_AND] = "&&",      [MARK_OR] = "||",        [MARK_SCOPE] = "::",
    [MARK_ARROW] = "->",    [MARK_FAT_ARROW] = "=>", [MARK_SHIFT] = "<<",
    [MARK_EQUAL] = "==",    [MARK_UNEQUAL] = "!=",   [MARK_AT_MOST] = "<=",
    [MARK_AT_LEAST] = ">=", [MARK_INCREMENT] = "++", [MARK_DECREMENT] = "--"};

/* What a token with some code adds to each count. */
typedef struct {
    uint16_t marks[256];
    size_t tokens[256], lines[256], brackets[256];
    uint8_t pairs[128]; /* their marks, by pair_slot */
} CodeTable;

typedef enum { WORDS, MARKS, OPERATORS, LINE_ENDS, SPECIALS, BITMAP_COUNT } Bitmap;

typedef struct {
    FileTokens *tokens;
    const SourceText *source;
    CodeTable table;
    ByteSet sets[SPECIALS];

    Str stretch;
    Buffer codes; /* for each of its bytes */
    VECTOR(uint64_t) storage;
    uint64_t *bitmaps[BITMAP_COUNT]; /* that of the specials is for bits_within */
    const char *done;                /* the text before this has been split */
    uint32_t line;                   /* that it is on */

    Tokens *target; /* NULL: the tokens are dropped */
    bool in_directive;
    size_t depth, dead_depth; /* of conditionals: here, and at `#if 0`, which is 0 outside */
    Brackets in_code, in_macro;
    uint32_t unmatched[MAX_UNMATCHED + WINDOW_SIZE], unmatched_count; /* the latest brackets */
} Splitter;

static const char *const members[] = {[WORDS] = WORD_BYTES,
                                      [MARKS] = "!\"#$%&'()*+,-./:;<=>?@[]^`{|}~\x7f",
                                      [OPERATORS] = "!&+-:<=>|",
                                      [LINE_ENDS] = "\n"};

static unsigned pair_slot(const void *pair) {
    const unsigned char *bytes = pair;
    return (bytes[0] + 2U * bytes[1]) % 128;
}

static void fill_table(CodeTable *table) {
    for (unsigned code = 0; code < COUNT_OF(table->marks); code++) {
        table->marks[code] = (uint16_t)lexer_classes[code];
        table->tokens[code] = code != '\n' && code != CODE_COMMENT;
        table->lines[code] = code == '\n';
        table->brackets[code] = is_bracket(code);
    }
    table->marks[CODE_STRING] = MARK_STRING;
    table->marks[CODE_DIRECTIVE] = MARK_DIRECTIVE;
    for (unsigned mark = MARK_AND; mark < COUNT_OF(pairs); mark++)
        table->marks[mark] = table->pairs[pair_slot(pairs[mark])] = (uint8_t)mark;
}

static void start_stretch(Splitter *splitter, Str text) {
    size_t windows = window_count(text.size) + 1;
    splitter->stretch = text;
    memcpy(buffer_reserve(&splitter->codes, text.size + 1), text.data, text.size + 1);
    VECTOR_ZEROED(&splitter->storage, BITMAP_COUNT * windows);
    for (size_t i = 0; i < BITMAP_COUNT; i++)
        splitter->bitmaps[i] = splitter->storage.items + i * windows;
    for (size_t i = 0; i < COUNT_OF(splitter->sets); i++)
        byte_set_mark(&splitter->sets[i], text, splitter->bitmaps[i]);
}

static void match_brackets(Splitter *splitter) {
    if (splitter->unmatched_count > 0)
        brackets_match(splitter->in_directive ? &splitter->in_macro : &splitter->in_code,
                       splitter->target, splitter->unmatched, splitter->unmatched_count);
    splitter->unmatched_count = 0;
}

/* Generated tables are mostly rows of numbers. They name nothing, so only their braces matter. */
static uint64_t without_numbers(Splitter *splitter, const char *window, uint64_t starts) {
    uint64_t kept = 0;
    for (unsigned at = 0; at < WINDOW_SIZE; at += BYTE_BLOCK_SIZE) {
        ByteBlock bytes = byte_block_at(window + at);
        ByteBlock keep = (bytes == '{') | (bytes == '}') | (bytes == '\n');
        if (byte_block_bits(~(keep | byte_block_within(bytes, '0', '9') | (bytes == ',') |
                              byte_block_within(bytes, 0, ' '))))
            return starts;
        kept |= (uint64_t)byte_block_bits(keep) << at;
    }
    match_brackets(splitter);
    return !splitter->in_directive && brackets_are_in_table(&splitter->in_code, splitter->target)
               ? starts & kept
               : starts;
}

/* Of the operators that another follows, those that start a pair, as the first two of `---` do. */
static inline uint64_t find_pairs(const CodeTable *table, unsigned char *codes, uint64_t possible) {
    uint64_t found = 0;
    for (; possible != 0; possible &= possible - 1) {
        unsigned bit = (unsigned)__builtin_ctzll(possible);
        uint8_t mark = table->pairs[pair_slot(codes + bit)];
        if (memcmp(pairs[mark], codes + bit, 2) == 0 && !(found << 1 >> bit & 1)) {
            codes[bit] = mark;
            found |= (uint64_t)1 << bit;
        }
    }
    return found;
}

/* `inside` has the bytes of tokens after their first. `last` is the place that was written last. */
static inline void add_window(Splitter *splitter, size_t start, uint64_t starts, uint64_t inside,
                              size_t *last) {
    const CodeTable *table = &splitter->table;
    const unsigned char *codes = (const unsigned char *)splitter->codes.data + start;
    Tokens *tokens = splitter->target;
    VECTOR_RESERVE(&tokens->all, tokens->all.count + WINDOW_SIZE + 1);
    Token *all = tokens->all.items;
    uint32_t *line_starts = splitter->tokens->line_starts.items + 1;
    size_t count = tokens->all.count, line = splitter->line, brackets = splitter->unmatched_count;
    size_t written = *last;
    uint32_t offset = (uint32_t)(splitter->stretch.data + start - tokens->text);
    unsigned rest = ~inside ? (unsigned)__builtin_ctzll(~inside) : WINDOW_SIZE;
    all[written].size = (uint16_t)LESSER(all[written].size + rest, UINT16_MAX);
    for (uint64_t ends = ~(inside >> 1); starts != 0; starts &= starts - 1) {
        size_t bit = (size_t)__builtin_ctzll(starts), code = codes[bit];
        all[written = count] =
            (Token){offset + (uint32_t)bit, (uint32_t)line, 0,
                    (uint16_t)(__builtin_ctzll(ends >> bit) + 1), table->marks[code]};
        splitter->unmatched[brackets] = line_starts[line] = (uint32_t)count;
        brackets += table->brackets[code];
        line += table->lines[code];
        count += table->tokens[code];
    }
    tokens->all.count = count;
    splitter->line = (uint32_t)line;
    splitter->unmatched_count = (uint32_t)brackets;
    *last = written;
}

/* No token or special crosses either end. */
static void add_range(Splitter *splitter, size_t first, size_t end) {
    uint64_t *const *bitmaps = splitter->bitmaps;
    uint64_t wanted = UINT64_MAX << first % WINDOW_SIZE, in_special = 0, in_word = 0, in_pair = 0;
    size_t last = splitter->target->all.count;
    VECTOR_PUSH(&splitter->target->all, (Token){0});
    splitter->target->all.count--;
    for (size_t i = first / WINDOW_SIZE, start; (start = i * WINDOW_SIZE) < end; i++) {
        wanted &= window_bits(start, end);
        uint64_t hidden = bits_within(bitmaps[SPECIALS][i] & wanted, &in_special);
        uint64_t words = bitmaps[WORDS][i] & wanted, operators = bitmaps[OPERATORS][i];
        uint64_t paired =
            find_pairs(&splitter->table, (unsigned char *)splitter->codes.data + start,
                       operators & (operators >> 1 | bitmaps[OPERATORS][i + 1] << 63) & wanted &
                           ~hidden & ~in_pair);
        uint64_t inside = hidden | (words & (words << 1 | in_word)) | paired << 1 | in_pair;
        uint64_t starts =
            (((bitmaps[MARKS][i] | words) & ~inside) | bitmaps[LINE_ENDS][i]) & wanted;
        starts = without_numbers(splitter, splitter->stretch.data + start, starts);
        add_window(splitter, start, starts, inside, &last);
        if (splitter->unmatched_count >= MAX_UNMATCHED)
            match_brackets(splitter);
        in_word = words >> 63;
        in_pair = paired >> 63;
        wanted = UINT64_MAX;
    }
    match_brackets(splitter);
}

static void split_up_to(Splitter *splitter, const char *end) {
    const SourceText *source = splitter->source;
    FileTokens *tokens = splitter->tokens;
    uint32_t line = splitter->line;
    if (splitter->target && end - splitter->done > (*splitter->done == '\n'))
        add_range(splitter, (size_t)(splitter->done - splitter->stretch.data),
                  (size_t)(end - splitter->stretch.data));
    if (splitter->target == &tokens->code)
        line = splitter->line;
    while (line < source_line_count(source) &&
           source->bytes.data + source->starts.items[line] <= end)
        tokens->line_starts.items[++line] = tokens_count(&tokens->code);
    splitter->line = line;
    splitter->done = end;
}

static inline void add_special(Splitter *splitter, Str text, char code) {
    size_t first = (size_t)(text.data - splitter->stretch.data);
    splitter->codes.data[first] = code;
    bitmap_set(splitter->bitmaps[MARKS], first);
    bitmap_flip(splitter->bitmaps[SPECIALS], first);
    bitmap_flip(splitter->bitmaps[SPECIALS], first + text.size - 1);
}

static void start_directive(Splitter *splitter, const Lexer *lexer, Str directive) {
    Str name = str_trim(str_drop(directive, 1));
    split_up_to(splitter, directive.data);
    if (str_starts_with(name, STR("if"))) {
        Str rest = str_between(lexer->at, lexer->end);
        rest = str_trim(str_take(rest, str_find_byte(rest, '\n')));
        brackets_enter_conditional(&splitter->in_code);
        splitter->depth++;
        if (splitter->dead_depth == 0 && str_strip_prefix(&rest, STR("0")) &&
            !str_contains(rest, STR("||")))
            splitter->dead_depth = splitter->depth;
    } else if (splitter->depth > 0 &&
               (str_starts_with(name, STR("el")) || str_equal(name, STR("endif")))) {
        splitter->dead_depth = splitter->dead_depth == splitter->depth ? 0 : splitter->dead_depth;
        (name.data[1] == 'l' ? brackets_start_arm : brackets_leave_conditional)(&splitter->in_code);
        splitter->depth -= name.data[1] != 'l';
    }
    bool kept = str_equal(name, STR("define")) || str_equal(name, STR("include"));
    splitter->in_directive = true;
    splitter->in_macro.open.count = 0;
    splitter->target = kept && splitter->dead_depth == 0 ? &splitter->tokens->directives : NULL;
    add_special(splitter, directive, CODE_DIRECTIVE);
}

static void end_directive_within(Splitter *splitter, const char *plain, const char *end) {
    const char *line_end = logical_line_end(plain, end);
    if (line_end < end) {
        split_up_to(splitter, line_end);
        splitter->in_directive = false;
        splitter->target = splitter->dead_depth == 0 ? &splitter->tokens->code : NULL;
    }
}

/* `text` is the part of the span that lies in the stretch. A string gives a token for each line. */
static void add_span(Splitter *splitter, const Lexer *lexer, Str text) {
    const Span *span = &lexer->special;
    if (span->kind == SPAN_DIRECTIVE && !splitter->in_directive) {
        start_directive(splitter, lexer, text);
    } else if (span->kind == SPAN_STRING && span->has_lines) {
        for (Str line; str_next_line(&text, &line);)
            if (line.size > 0)
                add_special(splitter, line, CODE_STRING);
    } else {
        static const char codes[] = {[SPAN_NUMBER] = '0',
                                     [SPAN_STRING] = CODE_STRING,
                                     [SPAN_COMMENT] = CODE_COMMENT,
                                     [SPAN_DIRECTIVE] = CODE_COMMENT};
        add_special(splitter, text, (char)(text.data[0] == '\n' ? '\n' : codes[span->kind]));
    }
}

/* The lexer's special is the first that does not end before the stretch, and then the next. */
static void split_stretch(Splitter *splitter, Lexer *lexer) {
    const char *plain = splitter->stretch.data, *end = plain + splitter->stretch.size;
    for (;; lexer_next_special(lexer)) {
        const char *first = GREATER(lexer->special.text.data, plain);
        if (splitter->in_directive)
            end_directive_within(splitter, plain, LESSER(first, end));
        if (first >= end)
            break;
        plain = LESSER(lexer->at, end);
        add_span(splitter, lexer, str_between(first, plain));
        if (lexer->at > end)
            break;
    }
    split_up_to(splitter, end);
}

void file_tokens_read(FileTokens *tokens, const SourceText *source, Str path) {
    size_t line_count = source_line_count(source);
    tokens->language = language_of(path);
    tokens->code.text = tokens->directives.text = source->bytes.data;
    tokens->code.all.count = tokens->directives.all.count = 0;
    VECTOR_RESERVE(&tokens->code.all, LESSER(source->bytes.size / BYTES_PER_TOKEN, 1U << 20));
    VECTOR_ZEROED(&tokens->line_starts, line_count + 3);
    Lexer lexer = lexer_start(tokens->language, source_from(source, 1));
    Splitter splitter = {tokens, source, .done = lexer.at, .line = 1, .target = &tokens->code};
    fill_table(&splitter.table);
    for (size_t i = 0; i < COUNT_OF(members); i++)
        splitter.sets[i] = byte_set_of(members[i]);
    lexer_next_special(&lexer);
    for (size_t line = 0; line < line_count;) {
        line = LESSER(line + STRETCH_LINES, line_count);
        start_stretch(&splitter,
                      str_between(splitter.done, source->bytes.data + source->starts.items[line]));
        split_stretch(&splitter, &lexer);
    }
    tokens->line_starts.count = line_count + 1;
    buffer_free(&splitter.codes);
    VECTOR_FREE(&splitter.storage);
    brackets_free(&splitter.in_code);
    brackets_free(&splitter.in_macro);
}
