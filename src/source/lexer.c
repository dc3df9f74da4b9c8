/* Each scan function moves the lexer past one span, and gives its kind. */
#include "source/lexer.h"

enum { LONGEST_RAW_DELIMITER = 16, MAX_LONE_QUOTES = 1000 };

const char lexer_classes[256] = ".........     .................."
                                " .??w..?.......?0000000000......"
                                ".wwwwwwwwwwwwwwwwwwwwwwwwww....w"
                                "?wwwwwwwwwwwwwwwwwwwwwwwwww.....";

static bool is_rust(const Lexer *lexer) {
    return lexer->language->id == LANGUAGE_RUST;
}

static SpanKind finish(Lexer *lexer, SpanKind kind, const char *end, LexerMode mode) {
    lexer->at = end;
    lexer->mode = mode;
    return kind;
}

static SpanKind scan_mark(Lexer *lexer) {
    return finish(lexer, SPAN_MARK, lexer->at + 1, LEXER_CODE);
}

static bool is_continued(const Lexer *lexer) {
    return lexer->language->directives && lexer->end[-1] == '\\';
}

static SpanKind scan_line_comment(Lexer *lexer) {
    return finish(lexer, SPAN_COMMENT, lexer->end,
                  is_continued(lexer) ? LEXER_LINE_COMMENT : LEXER_CODE);
}

/* In this and the next two, `body` is the place after the opening mark. */
static SpanKind scan_block_comment(Lexer *lexer, const char *body) {
    const char *slash = body;
    do
        slash =
            slash < lexer->end ? memchr(slash + 1, '/', (size_t)(lexer->end - slash - 1)) : NULL;
    while (slash != NULL && slash[-1] != '*');
    return finish(lexer, SPAN_COMMENT, slash ? slash + 1 : lexer->end,
                  slash ? LEXER_CODE : LEXER_BLOCK_COMMENT);
}

static SpanKind scan_string(Lexer *lexer, const char *body) {
    const char *at = body;
    while (at < lexer->end && *at != lexer->quote)
        at += *at == '\\' && lexer->quote != '`' && at + 1 < lexer->end ? 2 : 1;
    if (at < lexer->end)
        return finish(lexer, SPAN_STRING, at + 1, LEXER_CODE);
    if (lexer->quote == '`' || is_rust(lexer) || is_continued(lexer))
        return finish(lexer, SPAN_STRING, at, LEXER_STRING);
    /* The apostrophe of "#error don't". The limit keeps a line of them from taking long. */
    if (lexer->mode == LEXER_CODE && lexer->lone_quotes++ < MAX_LONE_QUOTES)
        return scan_mark(lexer);
    return finish(lexer, SPAN_STRING, at, LEXER_CODE);
}

/* C++ closes one with )DELIMITER", and Rust with "###. */
static SpanKind scan_raw_string(Lexer *lexer, const char *body) {
    for (const char *at = body; at < lexer->end; at++) {
        Str rest = str_between(at + 1, lexer->end);
        if (*at == (is_rust(lexer) ? '"' : ')') && str_strip_prefix(&rest, lexer->delimiter) &&
            (is_rust(lexer) || str_strip_prefix(&rest, STR("\""))))
            return finish(lexer, SPAN_STRING, rest.data, LEXER_CODE);
    }
    return finish(lexer, SPAN_STRING, lexer->end, LEXER_RAW_STRING);
}

static const char *word_end(const Lexer *lexer, const char *at) {
    while (at < lexer->end && lexer_is_word_byte(*at))
        at++;
    return at;
}

static SpanKind scan_word(Lexer *lexer) {
    const char *end = word_end(lexer, lexer->at);
    Str word = str_between(lexer->at, end), after;
    Str rest = str_take(str_between(end, lexer->end), LONGEST_RAW_DELIMITER + 2);
    if (lexer->language->raw_strings && word.size <= 3 && end[-1] == 'R' &&
        str_strip_prefix(&rest, STR("\"")) && str_cut(rest, '(', &lexer->delimiter, &after))
        return scan_raw_string(lexer, end + lexer->delimiter.size + 2);
    if (is_rust(lexer) && (str_equal(word, STR("r")) || str_equal(word, STR("br"))) &&
        str_cut(rest, '"', &lexer->delimiter, &after) &&
        str_count_byte(lexer->delimiter, '#') == lexer->delimiter.size)
        return scan_raw_string(lexer, end + lexer->delimiter.size + 1);
    return finish(lexer, SPAN_WORD, end, LEXER_CODE);
}

static SpanKind scan_number(Lexer *lexer) {
    const char *at = word_end(lexer, lexer->at);
    while (lexer->language->directives && at < lexer->end && *at == '\'') /* 1'000 */
        at = word_end(lexer, at + 1);
    return finish(lexer, SPAN_NUMBER, at, LEXER_CODE);
}

static SpanKind scan_slash(Lexer *lexer) {
    Str rest = str_between(lexer->at, lexer->end);
    if (str_starts_with(rest, STR("//")))
        return scan_line_comment(lexer);
    return str_starts_with(rest, STR("/*")) ? scan_block_comment(lexer, lexer->at + 2)
                                            : scan_mark(lexer);
}

static SpanKind scan_directive(Lexer *lexer) {
    const char *at = lexer->at;
    while (at > lexer->begin && is_space(at[-1]))
        at--;
    if (at > lexer->begin || !lexer->language->directives)
        return scan_mark(lexer);
    for (at = lexer->at + 1; at < lexer->end && is_space(*at);)
        at++;
    at = word_end(lexer, at);
    Str rest = str_trim(str_between(at, lexer->end));
    bool names_header = str_ends_with(str_between(lexer->at, at), STR("include")) &&
                        str_starts_with(rest, STR("<")) && str_contains(rest, STR(">"));

    return finish(lexer, SPAN_DIRECTIVE, at, names_header ? LEXER_HEADER_NAME : LEXER_CODE);
}

static SpanKind scan_header_name(Lexer *lexer) {

    size_t size = str_find_byte(str_between(lexer->at, lexer->end), '>');
    return finish(lexer, SPAN_STRING, lexer->at + size + 1, LEXER_CODE);
}

static SpanKind scan_quote(Lexer *lexer) {
    const char *at = lexer->at;
    bool is_character =
        lexer->end - at > 2 && (at[1] == '\\' || at[2] == '\'' || (unsigned char)at[1] >= 128);
    if (*at == '`' ? !lexer->language->backticks : *at == '\'' && is_rust(lexer) && !is_character)
        return scan_mark(lexer);
    lexer->quote = *at;
    return scan_string(lexer, at + 1);
}

SpanKind lexer_scan_rare(Lexer *lexer) {
    switch (lexer->mode) {
    case LEXER_BLOCK_COMMENT:
        return scan_block_comment(lexer, lexer->at);
    case LEXER_LINE_COMMENT:
        return scan_line_comment(lexer);
    case LEXER_STRING:
        return scan_string(lexer, lexer->at);
    case LEXER_RAW_STRING:
        return scan_raw_string(lexer, lexer->at);
    case LEXER_HEADER_NAME:
        return scan_header_name(lexer);
    case LEXER_CODE:
        break;
    }
    char first = *lexer->at;
    if (lexer_is_word_byte(first))
        return is_digit(first) ? scan_number(lexer) : scan_word(lexer);
    if (lexer_classes[(unsigned char)first] != '?')
        return scan_mark(lexer);
    return first == '/'   ? scan_slash(lexer)
           : first == '#' ? scan_directive(lexer)
                          : scan_quote(lexer);
}
