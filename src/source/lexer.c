/* Each scan function takes a byte that may open something, and gives the span that it does open.
 * If it opens none, that is a SPAN_MARK. */
#include "source/lexer.h"

enum { LONGEST_RAW_DELIMITER = 16, MAX_LONE_QUOTES = 1000 };

#define LETTERS "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
const char lexer_classes[256] =
    "                                "
    " !\"#a%&'()*+,-./0000000000:;<=>?"
    "@aaaaaaaaaaaaaaaaaaaaaaaaaa[\\]^a"
    "`aaaaaaaaaaaaaaaaaaaaaaaaaa{|}~\x7f" LETTERS LETTERS LETTERS LETTERS;

Lexer lexer_start(const Language *language, Str text) {
    const char *begin = text.data ? text.data : "";
    return (Lexer){language, begin, begin, begin + text.size, .plain = {begin, 0}};
}

static bool is_rust(const Lexer *lexer) {
    return lexer->language->id == LANGUAGE_RUST;
}

static Span span_of(SpanKind kind, const char *first, const char *end) {
    return (Span){kind, str_between(first, end), true};
}

static Span mark_at(const char *at) {
    return span_of(SPAN_MARK, at, at + 1);
}

static const char *line_end(const char *at, const char *end) {
    const char *found = memchr(at, '\n', (size_t)(end - at));
    return found ? found : end;
}

static Str without_return(const char *first, const char *end) {
    return str_between(first, end - (end > first && end[-1] == '\r'));
}

static Span span_before_return(SpanKind kind, const char *first, const char *end) {
    return (Span){kind, without_return(first, end), true};
}

static bool is_continued(const char *first, const char *end) {
    return str_ends_with(without_return(first, end), STR("\\"));
}

const char *logical_line_end(const char *at, const char *end) {
    const char *found = line_end(at, end);
    while (found < end && is_continued(at, found))
        found = line_end(found + 1, end);
    return found;
}

static Span scan_slash(const Lexer *lexer, const char *at) {
    const char *end = lexer->end;
    if (end - at >= 2 && at[1] == '/')
        return span_before_return(SPAN_COMMENT, at,
                                  lexer->language->directives ? logical_line_end(at, end)
                                                              : line_end(at, end));
    if (end - at < 2 || at[1] != '*')
        return mark_at(at);
    const char *slash = at + 2;
    do
        slash = slash < end ? memchr(slash + 1, '/', (size_t)(end - slash - 1)) : NULL;
    while (slash != NULL && slash[-1] != '*');
    return span_of(SPAN_COMMENT, at, slash ? slash + 1 : end);
}

/* The first quote, backslash or line end from `at` on; else `end`. */
static inline const char *string_stop(const char *at, const char *end, char quote) {
    for (; at < end; at += BYTE_BLOCK_SIZE) {
        ByteBlock bytes = byte_block_at(at);
        unsigned stops =
            byte_block_bits((bytes == (signed char)quote) | (bytes == '\\') | (bytes == '\n'));
        if (stops != 0)
            return LESSER(at + __builtin_ctz(stops), end);
    }
    return end;
}

static Span scan_string(Lexer *lexer, const char *quote) {
    bool takes_lines = *quote == '`' || is_rust(lexer), continued = false;
    const char *at = quote + 1;
    for (; (at = string_stop(at, lexer->end, *quote)) < lexer->end && *at != *quote; at++) {
        if (*at == '\\') {
            at += *quote != '`' && at + 1 < lexer->end && at[1] != '\n';
        } else if (!takes_lines) {
            if (!lexer->language->directives || !is_continued(quote, at))
                break;
            continued = true;
        }
    }
    if (at < lexer->end && *at == *quote)
        return (Span){SPAN_STRING, str_between(quote, at + 1), takes_lines || continued};
    /* The apostrophe of "#error don't". The limit keeps a line of them from taking long. */
    lexer->lone_quotes = at == lexer->lone_line_end ? lexer->lone_quotes + 1 : 1;
    lexer->lone_line_end = at;
    return takes_lines || continued || lexer->lone_quotes > MAX_LONE_QUOTES
               ? span_before_return(SPAN_STRING, quote, at)
               : mark_at(quote);
}

/* C++ closes one with )DELIMITER", and Rust with "###. */
static Span raw_string(const Lexer *lexer, const char *first, Str delimiter, const char *body) {
    for (const char *at = body; at < lexer->end; at++) {
        Str rest = str_between(at + 1, lexer->end);
        if (*at == (is_rust(lexer) ? '"' : ')') && str_strip_prefix(&rest, delimiter) &&
            (is_rust(lexer) || str_strip_prefix(&rest, STR("\""))))
            return span_of(SPAN_STRING, first, rest.data);
    }
    return span_of(SPAN_STRING, first, lexer->end);
}

static const char *word_end(const Lexer *lexer, const char *at) {
    while (at < lexer->end && lexer_is_word_byte(*at))
        at++;
    return at;
}

/* The word of plain code that ends here, which may be empty. */
static Str word_before(const Lexer *lexer, const char *end) {
    const char *first = end;
    while (first > lexer->at && lexer_is_word_byte(first[-1]))
        first--;
    return str_between(first, end);
}

/* With the delimiter and its closing byte, which lie on one line. */
static bool has_delimiter(const Lexer *lexer, const char *at, char closer, Str *delimiter) {
    Str after;
    return str_cut(str_take(str_between(at, lexer->end), LONGEST_RAW_DELIMITER + 1), closer,
                   delimiter, &after) &&
           str_find_byte(*delimiter, '\n') == STR_NOT_FOUND;
}

static Span scan_rust_quote(Lexer *lexer, const char *at) {
    Str word = word_before(lexer, at), hashes;
    if ((str_equal(word, STR("r")) || str_equal(word, STR("br"))) &&
        has_delimiter(lexer, at, '"', &hashes) && str_count_byte(hashes, '#') == hashes.size)
        return raw_string(lexer, word.data, hashes, at + hashes.size + 1);
    bool is_character = lexer->end - at > 2 && at[1] != '\n' &&
                        (at[1] == '\\' || at[2] == '\'' || (unsigned char)at[1] >= 128);
    return *at == '"' || (*at == '\'' && is_character) ? scan_string(lexer, at) : mark_at(at);
}

static Span scan_quote(Lexer *lexer, const char *at) {
    Str word = word_before(lexer, at), delimiter;
    bool is_number = word.size > 0 && is_digit(word.data[0]);
    if (*at == '\'' && is_number && lexer->language->directives) {
        while (at < lexer->end && *at == '\'')
            at = word_end(lexer, at + 1);
        return span_of(SPAN_NUMBER, word.data, at);
    }
    if (*at == '"' && lexer->language->raw_strings && !is_number && word.size <= 3 &&
        str_ends_with(word, STR("R")) && has_delimiter(lexer, at + 1, '(', &delimiter))
        return raw_string(lexer, word.data, delimiter, at + delimiter.size + 2);
    return *at != '`' || lexer->language->backticks ? scan_string(lexer, at) : mark_at(at);
}

static bool is_blank(char byte) {
    return is_space(byte) && byte != '\n';
}

static const char *after_blanks(const Lexer *lexer, const char *at) {
    while (at < lexer->end && is_blank(*at))
        at++;
    return at;
}

static Span scan_directive(Lexer *lexer, const char *hash) {
    const char *at = hash;
    while (at > lexer->begin && is_blank(at[-1]))
        at--;
    if ((at > lexer->begin && at[-1] != '\n') || !lexer->language->directives)
        return mark_at(hash);
    at = word_end(lexer, after_blanks(lexer, hash + 1));
    if (str_ends_with(str_between(hash, at), STR("include"))) {
        Str rest = str_between(after_blanks(lexer, at), line_end(at, lexer->end));
        lexer->names_header = str_starts_with(rest, STR("<")) && str_contains(rest, STR(">"));
    }
    return span_before_return(SPAN_DIRECTIVE, hash, at);
}

static Span find_special(Lexer *lexer) {
    if (lexer->names_header) {
        lexer->names_header = false;
        Str rest = str_between(after_blanks(lexer, lexer->at), lexer->end);
        return span_of(SPAN_STRING, rest.data, rest.data + str_find_byte(rest, '>') + 1);
    }
    for (const char *block = lexer->at; block < lexer->end; block += BYTE_BLOCK_SIZE) {
        ByteBlock bytes = byte_block_at(block);
        for (unsigned found = byte_block_bits((bytes == '/') | (bytes == '"') | (bytes == '#') |
                                              (bytes == '\'') | (bytes == '`'));
             found != 0 && block + __builtin_ctz(found) < lexer->end; found &= found - 1) {
            const char *at = block + __builtin_ctz(found);
            Span span = *at == '/'       ? scan_slash(lexer, at)
                        : is_rust(lexer) ? scan_rust_quote(lexer, at)
                        : *at == '#'     ? scan_directive(lexer, at)
                                         : scan_quote(lexer, at);
            if (span.kind != SPAN_MARK)
                return span;
        }
    }
    return span_of(SPAN_END, lexer->end, lexer->end);
}

/* A span that went through memory on its way here would take a third of the time. */
__attribute__((flatten)) void lexer_next_special(Lexer *lexer) {
    lexer->special = find_special(lexer);
    lexer->at = lexer->special.text.data + lexer->special.text.size;
}

/* Of a space, or of a backslash with the line end that it continues; else 0. */
static size_t white_size(const Lexer *lexer, Str plain) {
    if (plain.data[0] != '\\' || !lexer->language->directives)
        return is_blank(plain.data[0]);
    return str_starts_with(plain, STR("\\\n")) ? 2 : str_starts_with(plain, STR("\\\r\n")) ? 3 : 0;
}

bool lexer_next(Lexer *lexer, Span *span) {
    if (lexer->special.text.data == NULL) {
        const char *first = lexer->at;
        lexer_next_special(lexer);
        lexer->plain = str_between(first, lexer->special.text.data);
    }
    Str plain = lexer->plain;
    for (size_t white; plain.size > 0 && (white = white_size(lexer, plain)) > 0;)
        plain = str_drop(plain, white);
    if (plain.size == 0) {
        *span = lexer->special;
        lexer->special.text.data = NULL;
        return span->kind != SPAN_END;
    }
    size_t size = 0;
    while (size < plain.size && lexer_is_word_byte(plain.data[size]))
        size++;
    *span = (Span){size > 0                ? (is_digit(plain.data[0]) ? SPAN_NUMBER : SPAN_WORD)
                   : plain.data[0] == '\n' ? SPAN_LINE_END
                                           : SPAN_MARK,
                   {plain.data, size + (size == 0)},
                   false};
    lexer->plain = str_drop(plain, span->text.size);
    return true;
}
