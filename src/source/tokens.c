#include "source/tokens.h"

#include "base/number.h"
#include "base/search.h"
#include "source/lexer.h"

enum { MAX_ANGLE_TOKENS = 120, MAX_JOINED_BYTES = 240 };

#define NO_BRACKET UINT32_MAX

/* The open brackets form a tree, so that #else can go back to where its #if stood. */
typedef struct {
    uint32_t token, outer;
} Bracket;

typedef struct {
    FileTokens *tokens;
    VECTOR(Bracket) brackets;
    uint32_t open;                 /* the innermost, or NO_BRACKET */
    VECTOR(uint32_t) conditionals; /* `open` at each #if */
    size_t dead_depth;             /* how many conditionals are open at `#if 0`; 0: outside */
    Tokens *target;                /* NULL: the tokens are dropped */
    bool in_directive;
    bool in_table; /* the outermost open bracket is an initialiser's brace */
} Splitter;

/* For each mark, the bytes with which it forms one token. */
static const char partners[256][2] = {
    ['&'] = "&",        ['|'] = "|", [':'] = ":", ['-'] = {'>', '-'}, ['='] = {'>', '='},
    ['<'] = {'<', '='}, ['!'] = "=", ['>'] = "=", ['+'] = "+"};
static const bool is_bracket[256] = {
    ['('] = true, [')'] = true, ['['] = true, [']'] = true, ['{'] = true, ['}'] = true};

static void close_bracket(Splitter *splitter, uint32_t at, unsigned opener) {
    Token *all = splitter->tokens->code.all.items;
    uint32_t open = splitter->open;
    /* A stray parenthesis must not unbalance the braces for the rest of the file. */
    while (opener == '{' && open != NO_BRACKET &&
           all[splitter->brackets.items[open].token].mark != '{')
        splitter->open = open = splitter->brackets.items[open].outer;
    if (open == NO_BRACKET || all[splitter->brackets.items[open].token].mark != opener)
        return;
    all[at].partner = splitter->brackets.items[open].token;
    all[all[at].partner].partner = at;
    splitter->open = splitter->brackets.items[open].outer;
    if (splitter->conditionals.count == 0)
        splitter->brackets.count = open;
}

static inline void match_bracket(Splitter *splitter, uint32_t at, unsigned mark) {
    if (mark == '(' || mark == '[' || mark == '{') {
        if (splitter->open == NO_BRACKET)
            splitter->in_table = mark == '{' && token_mark(splitter->target, at - 1) == '=';
        VECTOR_PUSH(&splitter->brackets, (Bracket){at, splitter->open});
        splitter->open = (uint32_t)splitter->brackets.count - 1;
    } else {
        close_bracket(splitter, at, mark == ')' ? '(' : mark == ']' ? '[' : '{');
    }
}

static inline __attribute__((always_inline)) void add_token(Splitter *splitter, Lexer *lexer,
                                                            Span span, uint32_t line) {
    static const uint16_t marks[] = {[SPAN_WORD] = MARK_WORD,
                                     [SPAN_NUMBER] = MARK_NUMBER,
                                     [SPAN_STRING] = MARK_STRING,
                                     [SPAN_DIRECTIVE] = MARK_DIRECTIVE};
    Tokens *tokens = splitter->target;
    uint32_t at = tokens_count(tokens);
    unsigned char first = (unsigned char)span.text.data[0];
    char second = *lexer->at;
    Token token = {(uint32_t)(span.text.data - tokens->text), line, at,
                   (uint16_t)LESSER(span.text.size, UINT16_MAX),
                   span.kind == SPAN_MARK ? first : marks[span.kind]};
    if (((second == partners[first][0]) | (second == partners[first][1])) & (second != '\0') &
        (span.kind == SPAN_MARK)) {
        token.mark = (uint16_t)MARK_OF(first, (unsigned char)second);
        token.size = 2;
        lexer->at++;
        lexer_resume(lexer);
    }
    VECTOR_PUSH(&tokens->all, token);
    if (is_bracket[first] & (span.kind == SPAN_MARK) & !splitter->in_directive)
        match_bracket(splitter, at, first);
}

/* Generated tables are mostly such lines. They name nothing, so only their braces matter. */
static bool is_row_of_numbers(const Splitter *splitter, const Lexer *lexer, Str text) {
    const Tokens *code = &splitter->tokens->code;
    return splitter->in_table && splitter->open != NO_BRACKET && splitter->target == code &&
           lexer->mode == LEXER_CODE && strspn(text.data, "0123456789,{} \t") >= text.size &&
           token_mark(code, splitter->brackets.items[splitter->open].token) == '{';
}

static void add_braces(Splitter *splitter, Lexer *lexer, Str text, uint32_t line) {
    for (const char *at = text.data; (at += strcspn(at, "{}\n")) < text.data + text.size; at++)
        add_token(splitter, lexer, (Span){SPAN_MARK, {at, 1}}, line);
}

static void start_directive(Splitter *splitter, const Lexer *lexer, Str directive) {
    Str name = str_trim(str_drop(directive, 1));
    Str rest = str_trim(str_between(lexer->at, lexer->end));
    size_t depth = splitter->conditionals.count;
    if (str_starts_with(name, STR("if"))) {
        VECTOR_PUSH(&splitter->conditionals, splitter->open);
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
}

void file_tokens_read(FileTokens *tokens, const SourceText *source, Str path) {
    uint32_t line_count = (uint32_t)source_line_count(source);
    tokens->language = language_of(path);
    tokens->code.text = tokens->directives.text = source->bytes.data;
    tokens->code.all.count = tokens->directives.all.count = 0;
    VECTOR_ZEROED(&tokens->line_starts, (size_t)line_count + 1);
    Splitter splitter = {.tokens = tokens, .open = NO_BRACKET};
    Lexer lexer = {.language = tokens->language};
    for (uint32_t line = 1; line <= line_count; line++) {
        Str text = source_line(source, line);
        tokens->line_starts.items[line] = tokens_count(&tokens->code);
        if (!splitter.in_directive)
            splitter.target = splitter.dead_depth == 0 ? &tokens->code : NULL;
        lexer_start_line(&lexer, text);
        if (is_row_of_numbers(&splitter, &lexer, text)) {
            add_braces(&splitter, &lexer, text, line);
            continue;
        }
        for (Span span; lexer_next(&lexer, &span);) {
            if (span.kind == SPAN_DIRECTIVE && !splitter.in_directive)
                start_directive(&splitter, &lexer, span.text);
            else if (span.kind == SPAN_DIRECTIVE)
                continue;
            if (splitter.target && span.kind != SPAN_COMMENT && span.text.data[0] != '\\' &&
                span.text.data[0] != '\0')
                add_token(&splitter, &lexer, span, line);
        }
        splitter.in_directive = splitter.in_directive && (str_ends_with(text, STR("\\")) ||
                                                          lexer.mode == LEXER_BLOCK_COMMENT);
    }
    VECTOR_FREE(&splitter.brackets);
    VECTOR_FREE(&splitter.conditionals);
}

void file_tokens_free(FileTokens *tokens) {
    VECTOR_FREE(&tokens->code.all);
    VECTOR_FREE(&tokens->directives.all);
    VECTOR_FREE(&tokens->line_starts);
}

bool token_is_among(const Tokens *tokens, uint32_t at, const char *words) {
    if (token_mark(tokens, at) != MARK_WORD)
        return false;
    Str word = token_text(tokens, at);
    for (const char *found = words; (found = strchr(found + 1, word.data[0])) != NULL;)
        if (found[-1] == ' ' && strncmp(found, word.data, word.size) == 0 &&
            found[word.size] == ' ')
            return true;
    return false;
}

uint32_t token_angle_partner(const Tokens *tokens, uint32_t at) {
    unsigned own = token_mark(tokens, at), other = own == '<' ? '>' : '<';
    if ((own != '<' && own != '>') || (own == '<' && token_mark(tokens, at - 1) != MARK_WORD &&
                                       token_mark(tokens, at - 1) != MARK_SCOPE))
        return at;
    uint32_t next = at;
    for (int depth = 1, step = 0; step < MAX_ANGLE_TOKENS; step++) {
        next = own == '<' ? token_after(tokens, next) : token_before(tokens, next);
        unsigned mark = token_mark(tokens, next), after = token_mark(tokens, next + 1);
        depth += (mark == own) - (mark == other);
        if (depth == 0)
            return next;
        bool leaves = own == '<' ? mark == ')' || mark == ']' : mark == '(' || mark == '[';
        if (leaves || mark == MARK_NONE || mark == ';' || mark == '{' || mark == '}' ||
            mark == '?' || mark == MARK_OR || (mark == MARK_AND && after != '>' && after != ','))
            break;
    }
    return at;
}

void tokens_join(Buffer *out, const Tokens *tokens, uint32_t first, uint32_t end) {
    size_t start = out->size;
    for (uint32_t at = first; at < end && at < tokens->all.count; at++) {
        Str text = token_text(tokens, at), before = token_text(tokens, at - 1);
        if (out->size - start + text.size > MAX_JOINED_BYTES) {
            buffer_add_text(out, " ...");
            return;
        }
        if (at > first && before.data + before.size != text.data)
            buffer_add_byte(out, ' ');
        buffer_add(out, text);
    }
}

/* The offset of the line that a code token is on. */
static uint32_t line_offset(const FileTokens *tokens, uint32_t at) {
    const Tokens *code = &tokens->code;
    uint32_t offset =
        code->all.items[LESSER(tokens_from_line(tokens, token_line(code, at)), at)].offset;
    while (offset > 0 && code->text[offset - 1] != '\n' && code->text[offset - 1] != '\r')
        offset--;
    return offset;
}

uint32_t token_column(const FileTokens *tokens, uint32_t at) {
    return at < tokens_count(&tokens->code)
               ? tokens->code.all.items[at].offset - line_offset(tokens, at) + 1
               : 0;
}

uint32_t token_at(const FileTokens *tokens, uint32_t line, uint32_t column) {
    uint32_t at = tokens_from_line(tokens, line), end = tokens_from_line(tokens, line + 1);
    uint64_t offset = at < end ? (uint64_t)line_offset(tokens, at) + column : 0;
    const Token *all = tokens->code.all.items;
    LOWER_BOUND(passed, end - at, all[at + passed].offset + all[at + passed].size < offset);
    return at + (uint32_t)passed;
}
