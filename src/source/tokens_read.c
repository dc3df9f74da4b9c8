/* Splits a file into tokens. Plain code is taken a window at a time, with no branch that depends on
 * a token, and brackets are matched afterwards in the same way. */
#include "source/lexer.h"
#include "source/tokens.h"

enum { MAX_UNMATCHED = 256 /* so that their tokens are still in the cache */, MAX_TABLE_DEPTH = 8 };

enum { BYTES_PER_TOKEN = 4 }; /* most files have more, and so their tokens never move */

/* The open brackets form a tree, so that #else can go back to where its #if stood. Each comes after
 * the one that holds it, and the first stands for none. */
typedef struct {
    uint32_t token, outer;
} Bracket;

typedef struct {
    FileTokens *tokens;
    const SourceText *source;
    uint32_t line;
    uint32_t unmatched[MAX_UNMATCHED + WINDOW_SIZE], unmatched_count; /* the latest brackets */
    VECTOR(Bracket) brackets;
    uint32_t open;        /* the innermost, before those */
    Indices conditionals; /* `open` at each #if */
    uint32_t kept;        /* the highest that has been among them */
    size_t dead_depth;    /* how many conditionals are open at `#if 0`; 0: outside */
    Tokens *target;       /* NULL: the tokens are dropped */
    bool in_directive;
} Splitter;

/* A bit for each byte. */
typedef struct {
    uint64_t starts; /* of tokens, and the line ends */
    uint64_t inside; /* the bytes of tokens after their first */
    uint64_t pairs;  /* the starts of two-byte marks */
} Window;

/* Of a closing bracket, the opening one. Of an opening one, itself. */
static const char openers[256] = {
    ['('] = '(', [')'] = '(', ['['] = '[', [']'] = '[', ['{'] = '{', ['}'] = '{'};

static inline uint32_t either(bool condition, uint32_t if_true, uint32_t if_false) {
    return if_false ^ ((if_true ^ if_false) & -(uint32_t)condition);
}

static void match_brackets(Splitter *splitter) {
    Token *all = splitter->tokens->code.all.items;
    uint32_t open = splitter->open;
    VECTOR_RESERVE(&splitter->brackets,
                   GREATER(open, splitter->kept) + splitter->unmatched_count + 1);
    Bracket *brackets = splitter->brackets.items;
    for (uint32_t i = 0; i < splitter->unmatched_count; i++) {
        uint32_t at = splitter->unmatched[i];
        unsigned opener = (unsigned char)openers[all[at].mark];
        bool opens = opener == all[at].mark;
        bool closes = (open != 0) & (all[brackets[open].token].mark == opener);
        if (!(opens | closes)) {
            /* A stray parenthesis must not unbalance the braces for the rest of the file. */
            while (opener == '{' && open != 0 && all[brackets[open].token].mark != '{')
                open = brackets[open].outer;
            if (opener != '{' || open == 0)
                continue;
        }
        uint32_t partner = either(opens, at, brackets[open].token);
        all[at].partner = partner;
        all[partner].partner = at;
        uint32_t next = GREATER(open, splitter->kept) + 1;
        brackets[next] = (Bracket){at, open};
        open = either(opens, next, brackets[open].outer);
    }
    splitter->open = open;
    splitter->unmatched_count = 0;
}

/* Whether only braces are open, and the outermost is an initialiser's. */
static bool is_in_table(Splitter *splitter) {
    const Tokens *code = &splitter->tokens->code;
    match_brackets(splitter);
    const Bracket *bracket = &splitter->brackets.items[splitter->open];
    for (int depth = 0;
         splitter->open != 0 && token_mark(code, bracket->token) == '{' && depth < MAX_TABLE_DEPTH;
         bracket = &splitter->brackets.items[bracket->outer], depth++)
        if (bracket->outer == 0)
            return token_mark(code, bracket->token - 1) == '=';
    return false;
}

/* Generated tables are mostly such rows. They name nothing, so only their braces matter. */
static void drop_numbers(Splitter *splitter, const char *text, Window *window) {
    uint64_t kept = 0;
    for (unsigned at = 0; at < WINDOW_SIZE; at += BYTE_BLOCK_SIZE) {
        ByteBlock bytes = byte_block_at(text + at);
        ByteBlock keep = (bytes == '{') | (bytes == '}') | (bytes == '\n');
        if (byte_block_bits(~(keep | byte_block_within(bytes, '0', '9') | (bytes == ',') |
                              byte_block_within(bytes, 0, ' '))))
            return;
        kept |= (uint64_t)byte_block_bits(keep) << at;
    }
    if (splitter->target == &splitter->tokens->code && is_in_table(splitter))
        window->starts &= kept;
}

/* && || :: ++ << -- <= == >= != -> => */
static inline ByteBlock pair_starts(ByteBlock bytes, ByteBlock next) {
    ByteBlock doubles = (bytes == '&') | (bytes == '|') | (bytes == ':') | (bytes == '+') |
                        (bytes == '<') | (bytes == '-');
    ByteBlock compares = byte_block_within(bytes, '<', '>') | (bytes == '!');
    return (doubles & (bytes == next)) | (compares & (next == '=')) |
           (((bytes == '-') | (bytes == '=')) & (next == '>'));
}

static inline Window read_window(const char *text, const char *end, bool *has_letters) {
    uint64_t words = 0, marks = 0, pairs = 0;
    ByteBlock letters = {0};
#pragma GCC unroll 4
    for (unsigned at = 0; at < WINDOW_SIZE; at += BYTE_BLOCK_SIZE) {
        ByteBlock bytes = byte_block_at(text + at), next = byte_block_at(text + at + 1);
        letters |= byte_block_within(bytes | 0x20, 'a', 'z');
        words |= (uint64_t)byte_block_bits(lexer_word_bytes(bytes)) << at;
        pairs |= (uint64_t)byte_block_bits(pair_starts(bytes, next)) << at;
        marks |= (uint64_t)byte_block_bits(((bytes > ' ') & (bytes != '\\')) | (bytes == '\n'))
                 << at;
    }
    *has_letters = byte_block_bits(letters) != 0;
    uint64_t before_end = window_bits(text, end);
    pairs &= before_end;
    for (uint64_t overlaps; (overlaps = pairs & pairs << 1) != 0;) /* as in `---` */
        pairs ^= overlaps & -overlaps;
    uint64_t inside = ((words & words << 1) | pairs << 1) & before_end;
    return (Window){(marks | words) & ~inside & before_end, inside, pairs};
}

/* A line end is written as a token too, and the next one takes its place. */
static inline void add_window(Splitter *splitter, const char *text, Window window) {
    Tokens *tokens = splitter->target;
    VECTOR_RESERVE(&tokens->all, tokens->all.count + WINDOW_SIZE);
    Token *all = tokens->all.items;
    uint32_t *bracket = splitter->unmatched + splitter->unmatched_count;
    uint32_t *line_starts = splitter->tokens->line_starts.items;
    uint32_t count = tokens_count(tokens), line = splitter->line;
    uint32_t offset = (uint32_t)(text - tokens->text);
    for (uint64_t starts = window.starts, ends = ~(window.inside >> 1); starts != 0;
         starts &= starts - 1) {
        unsigned bit = (unsigned)__builtin_ctzll(starts);
        unsigned char first = (unsigned char)text[bit];
        all[count] =
            (Token){offset + bit, line, count, (uint16_t)(__builtin_ctzll(ends >> bit) + 1),
                    (unsigned char)lexer_classes[first]};
        if (window.pairs >> bit & 1)
            all[count].mark = (uint16_t)MARK_OF(first, (unsigned char)text[bit + 1]);
        *bracket = line_starts[line + 1] = count;
        bracket += openers[first] != 0;
        line += first == '\n';
        count += first != '\n';
    }
    tokens->all.count = count;
    splitter->line = line;
    if (!splitter->in_directive)
        splitter->unmatched_count = (uint32_t)(bracket - splitter->unmatched);
}

/* Moves on to the line that holds the byte. */
static void pass_lines(Splitter *splitter, const char *to) {
    const SourceText *source = splitter->source;
    while (splitter->line < source_line_count(source) &&
           source->bytes.data + source->starts.items[splitter->line] <= to)
        splitter->tokens->line_starts.items[++splitter->line] =
            tokens_count(&splitter->tokens->code);
}

static void add_token(Splitter *splitter, Str text, unsigned mark) {
    Tokens *tokens = splitter->target;
    Token token = {(uint32_t)(text.data - tokens->text), splitter->line, tokens_count(tokens),
                   (uint16_t)LESSER(text.size, UINT16_MAX), (uint16_t)mark};
    VECTOR_PUSH(&tokens->all, token);
}

static const char *add_long_word(Splitter *splitter, const char *first, const char *end) {
    const char *at = first;
    while (at < end && lexer_is_word_byte(*at))
        at++;
    add_token(splitter, str_between(first, at), is_digit(*first) ? MARK_NUMBER : MARK_WORD);
    return at;
}

static void add_code(Splitter *splitter, const char *at, const char *end) {
    const uint64_t last = (uint64_t)1 << (WINDOW_SIZE - 1);
    uint32_t first_line = splitter->line;
    while (splitter->target && at < end) {
        bool has_letters;
        Window window = read_window(at, end, &has_letters);
        if (window.inside == ~(uint64_t)1) {
            at = add_long_word(splitter, at, end);
            continue;
        }
        /* A token that reaches the last byte may go on, so the next window starts with it. */
        bool is_cut = (window.starts | window.inside) & last;
        unsigned size = either(is_cut, 63 - (unsigned)__builtin_clzll(window.starts | 1), 64);
        window.starts &= UINT64_MAX >> (WINDOW_SIZE - size);
        if (!has_letters)
            drop_numbers(splitter, at, &window);
        add_window(splitter, at, window);
        at += size;
        if (splitter->unmatched_count >= MAX_UNMATCHED)
            match_brackets(splitter);
    }
    if (splitter->target != &splitter->tokens->code) {
        splitter->line = first_line;
        pass_lines(splitter, end);
    }
}

static void start_directive(Splitter *splitter, const Lexer *lexer, Str directive) {
    Str name = str_trim(str_drop(directive, 1));
    size_t depth = splitter->conditionals.count;
    match_brackets(splitter);
    if (str_starts_with(name, STR("if"))) {
        Str rest = str_between(lexer->at, lexer->end);
        rest = str_trim(str_take(rest, str_find_byte(rest, '\n')));
        VECTOR_PUSH(&splitter->conditionals, splitter->open);
        splitter->kept = GREATER(splitter->kept, splitter->open);
        if (splitter->dead_depth == 0 && str_strip_prefix(&rest, STR("0")) &&
            !str_contains(rest, STR("||")))
            splitter->dead_depth = depth + 1;
    } else if (depth > 0 && (str_starts_with(name, STR("el")) || str_equal(name, STR("endif")))) {
        splitter->dead_depth = splitter->dead_depth == depth ? 0 : splitter->dead_depth;
        if (name.data[1] == 'l')
            splitter->open = VECTOR_LAST(&splitter->conditionals);
        else
            splitter->conditionals.count--;
    }
    bool kept = str_equal(name, STR("define")) || str_equal(name, STR("include"));
    splitter->in_directive = true;
    splitter->target = kept && splitter->dead_depth == 0 ? &splitter->tokens->directives : NULL;
    if (splitter->target)
        add_token(splitter, directive, MARK_DIRECTIVE);
}

static void add_plain(Splitter *splitter, const char *at, const char *end) {
    const char *directive_end = splitter->in_directive ? logical_line_end(at, end) : end;
    if (directive_end < end) {
        add_code(splitter, at, directive_end);
        at = directive_end;
        splitter->in_directive = false;
        splitter->target = splitter->dead_depth == 0 ? &splitter->tokens->code : NULL;
    }
    add_code(splitter, at, end);
}

/* A string gives a token for each of its lines. */
static void add_literal(Splitter *splitter, Span span) {
    for (Str line, rest = span.text; str_next_line(&rest, &line);) {
        pass_lines(splitter, line.data);
        if (line.size > 0)
            add_token(splitter, line, span.kind == SPAN_NUMBER ? MARK_NUMBER : MARK_STRING);
    }
}

void file_tokens_read(FileTokens *tokens, const SourceText *source, Str path) {
    size_t line_count = source_line_count(source);
    tokens->language = language_of(path);
    tokens->code.text = tokens->directives.text = source->bytes.data;
    tokens->code.all.count = tokens->directives.all.count = 0;
    VECTOR_RESERVE(&tokens->code.all, LESSER(source->bytes.size / BYTES_PER_TOKEN, 1U << 20));
    VECTOR_ZEROED(&tokens->line_starts, line_count + 2);
    Splitter splitter = {tokens, source, .line = 1, .target = &tokens->code};
    VECTOR_PUSH(&splitter.brackets, (Bracket){0});
    Lexer lexer = lexer_start(tokens->language, source_from(source, 1));
    while (lexer.at < lexer.end) {
        const char *plain = lexer.at;
        Span span = lexer_next_special(&lexer);
        add_plain(&splitter, plain, span.text.data);
        if (span.kind == SPAN_DIRECTIVE && !splitter.in_directive)
            start_directive(&splitter, &lexer, span.text);
        else if ((span.kind == SPAN_STRING || span.kind == SPAN_NUMBER) && splitter.target)
            add_literal(&splitter, span);
        pass_lines(&splitter, lexer.at);
    }
    match_brackets(&splitter);
    tokens->line_starts.count = line_count + 1;
    VECTOR_FREE(&splitter.brackets);
    VECTOR_FREE(&splitter.conditionals);
}
