#include "source/statements.h"

#define CONTROL_WORDS " if while for switch catch "
#define CLASS_WORDS " class struct union enum namespace interface impl trait mod "

/* What stands between the last declaration and a brace. */
typedef struct {
    bool has_parameters, has_class_word, has_initialisers, is_constant, has_fn;
} Head;

static Head read_head(const Tokens *code, uint32_t first, uint32_t brace) {
    Head head = {0};
    for (uint32_t at = first; at < brace; at = token_after(code, at)) {
        if (TOKEN_IS(code, at - 1, "template"))
            at = token_angle_partner(code, at);
        if (token_mark(code, at) == '(')
            head.has_parameters |= !TOKEN_IS_AMONG(
                code, at - 1, " __attribute__ __declspec alignas _Alignas" CONTROL_WORDS);
        if (TOKEN_IS_AMONG(code, at, CLASS_WORDS))
            head = (Head){
                .has_class_word = true, .has_fn = head.has_fn, .is_constant = head.is_constant};
        head.has_initialisers |= head.has_parameters && token_mark(code, at) == ':';
        head.is_constant |= TOKEN_IS_AMONG(code, at, " constexpr consteval ") ||
                            str_contains(token_text(code, at), STR("CONSTEXPR"));
        head.has_fn |= TOKEN_IS(code, at, "fn");
    }
    return head;
}

static bool opens_function(const FileTokens *file, Head head, uint32_t brace) {
    const Tokens *code = &file->code;
    unsigned before = token_mark(code, brace - 1);
    if (file->language->id == LANGUAGE_RUST)
        return head.has_fn;
    if (before == ';') /* after parameters declared in the old style */
        return file->language->id == LANGUAGE_C;
    if (head.has_class_word && before != ')' &&
        !TOKEN_IS_AMONG(code, brace - 1, " const noexcept "))
        return false;
    /* `(T){...}` after an equals sign is a value. */
    return head.has_parameters && before != '=' && before != ',' && before != '{' &&
           !(before == ')' && token_mark(code, token_before(code, brace - 1)) == '=' &&
             !TOKEN_IS(code, token_before(code, brace - 1) - 1, "operator"));
}

static bool ends_control_head(const Tokens *code, uint32_t at) {
    uint32_t word = token_before(code, at);
    return token_mark(code, at) == ')' &&
           (TOKEN_IS_AMONG(code, word, CONTROL_WORDS) || TOKEN_IS(code, word, "constexpr"));
}

/* As opposed to the braces of an initialiser. `first` starts the statement that it would be in. */
static bool opens_block(const Tokens *code, uint32_t first, uint32_t brace) {
    unsigned before = token_mark(code, brace - 1),
             last = token_mark(code, token_partner(code, brace) - 1);
    return brace == first || before == ')' || before == ']' || last == ';' ||
           TOKEN_IS_AMONG(code, brace - 1, " mutable noexcept ");
}

static bool ends_label(const Tokens *code, uint32_t first, uint32_t at) {
    return token_mark(code, at) == ':' && (at == first + 1 || TOKEN_IS(code, first, "case"));
}

static void add_statements(Statements *file, uint32_t open, uint32_t close) {
    const Tokens *code = &file->tokens.code;
    Indices block_ends = {0};
    for (uint32_t first = open + 1, at = first; at <= close; at++) {
        unsigned mark = token_mark(code, at);
        bool opens = mark == '{' && opens_block(code, first, at);
        bool closes = block_ends.count > 0 && VECTOR_LAST(&block_ends) == at;
        block_ends.count -= closes;
        if (opens)
            VECTOR_PUSH(&block_ends, token_partner(code, at));
        bool stands_between =
            opens || closes || at == close || TOKEN_IS_AMONG(code, at, " else do try ");
        if (!stands_between && mark != ';' && !ends_control_head(code, at) &&
            !ends_label(code, first, at))
            continue;
        /* A semicolon is left out too, so that one by itself is no statement. */
        uint32_t end = stands_between || mark == ';' ? at : at + 1;
        if (end > first)
            VECTOR_PUSH(&file->statements,
                        (Statement){first, end, (uint32_t)file->definitions.count - 1});
        first = at + 1;
    }
    VECTOR_FREE(&block_ends);
}

static void find_definitions(Statements *file) {
    const Tokens *code = &file->tokens.code;
    for (uint32_t first = 0, at = 0; at < tokens_count(code);) {
        unsigned mark = token_mark(code, at);
        if (mark != '{') {
            at = token_after(code, at);
            first = mark == ';' || mark == '}' ? at : first;
            continue;
        }
        Head head = read_head(code, first, at);
        uint32_t close = token_partner(code, at);
        unsigned after = token_mark(code, close + 1);
        if (head.has_initialisers && (after == ',' || after == '{') &&
            close > at) { /* `: a{1} {` */
            at = close + 1;
            continue;
        }
        if (close > at && opens_function(&file->tokens, head, at)) {
            VECTOR_PUSH(&file->definitions,
                        (Definition){.lines = {token_line(code, at - 1), token_line(code, close)},
                                     .head_line = token_line(code, first),
                                     .is_constant = head.is_constant});
            add_statements(file, at, close);
            at = close;
        }
        first = ++at;
    }
}

/* The directive's name, and in `rest` what follows it; empty for another line. */
static Str directive_on(const SourceText *source, uint32_t line, Str *rest) {
    Str text = str_trim(source_line(source, line));
    if (!str_strip_prefix(&text, STR("#")))
        return *rest = STR("");
    text = str_trim(text);
    size_t size = 0;
    while (size < text.size && text.data[size] >= 'a' && text.data[size] <= 'z')
        size++;
    *rest = str_trim(str_drop(text, size));
    return str_take(text, size);
}

static bool is_include_guard(const SourceText *source, uint32_t line) {
    Str test, defined;
    return str_starts_with(directive_on(source, line, &test), STR("if")) &&
           str_equal(directive_on(source, line + 1, &defined), STR("define")) &&
           str_contains(test, str_take(defined, str_find_byte(defined, ' ')));
}

/* Inner parts end first, so a definition keeps the first that it is given. */
static void end_conditional(Statements *file, LineRange part) {
    for (size_t i = file->definitions.count; i-- > 0;) {
        Definition *definition = &file->definitions.items[i];
        if (definition->lines.first < part.first)
            break;
        if (definition->lines.first < part.last && definition->conditional.last == 0)
            definition->conditional = part;
    }
}

static void find_conditionals(Statements *file, const SourceText *source) {
    Indices open = {0};
    for (uint32_t line = 1; line <= source_line_count(source); line++) {
        Str rest, name = directive_on(source, line, &rest);
        bool continues = str_starts_with(name, STR("el"));
        if ((continues || str_equal(name, STR("endif"))) && open.count > 0) {
            uint32_t first = open.items[--open.count];
            if (!is_include_guard(source, first))
                end_conditional(file, (LineRange){first, line});
        }
        if (continues || str_starts_with(name, STR("if")))
            VECTOR_PUSH(&open, line);
    }
    VECTOR_FREE(&open);
}

void statements_read(Statements *file, const SourceText *source, Str path) {
    file->definitions.count = file->statements.count = 0;
    file_tokens_read(&file->tokens, source, path);
    if (file->tokens.language->id != LANGUAGE_OTHER)
        find_definitions(file);
    if (file->tokens.language->directives)
        find_conditionals(file, source);
}

void statements_free(Statements *file) {
    file_tokens_free(&file->tokens);
    VECTOR_FREE(&file->definitions);
    VECTOR_FREE(&file->statements);
}

LineRange statement_lines(const Statements *file, const Statement *statement) {
    return (LineRange){token_line(&file->tokens.code, statement->first_token),
                       token_line(&file->tokens.code, statement->end_token - 1)};
}

bool statement_decides(const Statements *file, const Statement *statement) {
    const Tokens *code = &file->tokens.code;
    for (uint32_t at = statement->first_token; at < statement->end_token; at++)
        if (TOKEN_IS_AMONG(code, at, " if while switch match "))
            return true;
    return false;
}
