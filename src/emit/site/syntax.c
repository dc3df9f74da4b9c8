#include "base/escape.h"
#include "emit/site/language.h"

enum { LONGEST_RAW_DELIMITER = 16 };

#define PLACEHOLDER "covlap-token-text"

bool syntax_load_markup(SyntaxMarkup *markup, const TemplateSet *templates, Arena *arena,
                        Error *error) {
    static const char *const names[TOKEN_COUNT] = {"keyword", "comment", "string", "directive"};
    language_index_keywords(markup->keywords);
    Renderer *renderer = renderer_new(templates);
    Buffer out = {0};
    bool ok = true;
    for (size_t token = 0; ok && token < TOKEN_COUNT; token++) {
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

SyntaxState syntax_start(Str path) {
    return (SyntaxState){.language = language_of(path)};
}

/* For each byte: w starts or continues a word, 0 a number; . is copied as it is and means nothing;
 * a space needs escaping, as do the bytes from 128 on, which are NUL; the rest may open a token. */
static const char classes[256] = "         .                      "
                                 "..\"#w. '......./0000000000.. ..."
                                 ".wwwwwwwwwwwwwwwwwwwwwwwwww....w"
                                 "`wwwwwwwwwwwwwwwwwwwwwwwwww.... ";

static inline char class_of(char byte) {
    return classes[(unsigned char)byte];
}

static inline bool needs_escape(char byte) {
    return class_of(byte) <= ' ';
}

static inline bool is_word_byte(char byte) {
    return class_of(byte) == 'w' || class_of(byte) == '0';
}

typedef struct {
    const SyntaxMarkup *markup;
    SyntaxState *state;
    Buffer *out;
    const char *begin, *end;
    const char *copied; /* what lies between here and the scan is clean, and not yet written */
} Scanner;

static inline void flush(Scanner *scanner, const char *upto) {
    buffer_add(scanner->out, str_between(scanner->copied, upto));
    scanner->copied = upto;
}

/* Each scan function takes the place where its piece starts, and returns where that ends. */
static const char *scan_escaped(Scanner *scanner, const char *at, const char *end) {
    flush(scanner, at);
    while (at < end && needs_escape(*at))
        at++;
    escape_markup(scanner->out, str_between(scanner->copied, at));
    return scanner->copied = at;
}

/* Quotes and ">" mean nothing between tags, and source is full of them, so they stay as they are.
 */
static void add_text(Scanner *scanner, const char *at, const char *end) {
    while (at < end)
        at = needs_escape(*at) ? scan_escaped(scanner, at, end) : at + 1;
    flush(scanner, end);
}

static const char *add_token(Scanner *scanner, Token token, const char *start, const char *end) {
    flush(scanner, start);
    if (start < end) {
        buffer_add(scanner->out, scanner->markup->open[token]);
        add_text(scanner, start, end);
        buffer_add(scanner->out, scanner->markup->close[token]);
    }
    return end;
}

static bool is_continued(const Scanner *scanner) {
    return scanner->state->language->directives && scanner->end > scanner->begin &&
           scanner->end[-1] == '\\';
}

static const char *scan_line_comment(Scanner *scanner, const char *start) {
    scanner->state->mode = is_continued(scanner) ? IN_LINE_COMMENT : IN_CODE;
    return add_token(scanner, TOKEN_COMMENT, start, scanner->end);
}

/* In this and the next two, `body` is the place after the opening mark. */
static const char *scan_block_comment(Scanner *scanner, const char *start, const char *body) {
    const char *slash = body;
    do
        slash = slash < scanner->end ? memchr(slash + 1, '/', (size_t)(scanner->end - slash - 1))
                                     : NULL;
    while (slash != NULL && slash[-1] != '*');
    scanner->state->mode = slash ? IN_CODE : IN_BLOCK_COMMENT;
    return add_token(scanner, TOKEN_COMMENT, start, slash ? slash + 1 : scanner->end);
}

static const char *scan_string(Scanner *scanner, const char *start, const char *body) {
    SyntaxState *state = scanner->state;
    const char *at = body;
    while (at < scanner->end && *at != state->quote)
        at += *at == '\\' && state->quote != '`' && at + 1 < scanner->end ? 2 : 1;
    bool closed = at < scanner->end;
    bool spans_lines = state->quote == '`' || state->language->lifetimes || is_continued(scanner);
    state->mode = !closed && spans_lines ? IN_STRING : IN_CODE;
    return add_token(scanner, TOKEN_STRING, start, at + closed);
}

static const char *scan_raw_string(Scanner *scanner, const char *start, const char *body) {
    SyntaxState *state = scanner->state;
    for (const char *at = body; at < scanner->end; at++) {
        Str rest = str_between(at + 1, scanner->end);
        if (*at == ')' && str_strip_prefix(&rest, state->delimiter) &&
            str_strip_prefix(&rest, STR("\""))) {
            state->mode = IN_CODE;
            return add_token(scanner, TOKEN_STRING, start, rest.data);
        }
    }
    state->mode = IN_RAW_STRING;
    return add_token(scanner, TOKEN_STRING, start, scanner->end);
}

static bool opens_raw_string(const Scanner *scanner, Str word, Str *delimiter) {
    Str rest = str_between(word.data + word.size, scanner->end), body;
    return scanner->state->language->raw_strings && word.size <= 3 &&
           word.data[word.size - 1] == 'R' && str_strip_prefix(&rest, STR("\"")) &&
           str_cut(str_take(rest, LONGEST_RAW_DELIMITER + 1), '(', delimiter, &body);
}

static inline const char *scan_word(Scanner *scanner, const char *start) {
    const char *at = start + 1;
    while (at < scanner->end && is_word_byte(*at))
        at++;
    Str word = str_between(start, at);
    if (*start >= 'a' &&
        language_has_keyword(scanner->state->language, scanner->markup->keywords, word))
        return add_token(scanner, TOKEN_KEYWORD, start, at);
    Str *delimiter = &scanner->state->delimiter;
    if (at[-1] == 'R' && opens_raw_string(scanner, word, delimiter))
        return scan_raw_string(scanner, start, at + delimiter->size + 2);
    return at;
}

static inline const char *scan_number(const Scanner *scanner, const char *at) {
    while (at < scanner->end && (is_word_byte(*at) || *at == '\'')) /* 1'000 */
        at++;
    return at;
}

static const char *scan_slash(Scanner *scanner, const char *at) {
    if (at + 1 < scanner->end && at[1] == '/')
        return scan_line_comment(scanner, at);
    if (at + 1 < scanner->end && at[1] == '*')
        return scan_block_comment(scanner, at, at + 2);
    return at + 1;
}

static const char *scan_directive(Scanner *scanner, const char *start) {
    const char *at = start;
    while (at > scanner->begin && is_space(at[-1]))
        at--;
    if (at > scanner->begin || !scanner->state->language->directives)
        return start + 1;
    for (at = start + 1; at < scanner->end && is_space(*at);)
        at++;
    while (at < scanner->end && is_word_byte(*at))
        at++;
    Str rest = str_trim(str_between(at, scanner->end)), header, after;
    if (str_ends_with(str_between(start, at), STR("include")) && str_starts_with(rest, STR("<")) &&
        str_cut(rest, '>', &header, &after)) {
        add_token(scanner, TOKEN_DIRECTIVE, start, at);
        return add_token(scanner, TOKEN_STRING, header.data, header.data + header.size + 1);
    }
    return add_token(scanner, TOKEN_DIRECTIVE, start, at);
}

static const char *scan_quote(Scanner *scanner, const char *at) {
    const Language *language = scanner->state->language;
    bool is_character = scanner->end - at > 2 && (at[1] == '\\' || at[2] == '\'');
    if (*at == '`' ? !language->backticks : *at == '\'' && language->lifetimes && !is_character)
        return at + 1;
    scanner->state->quote = *at;
    return scan_string(scanner, at, at + 1);
}

static const char *resume(Scanner *scanner) {
    const char *at = scanner->begin;
    switch (scanner->state->mode) {
    case IN_BLOCK_COMMENT:
        return scan_block_comment(scanner, at, at);
    case IN_LINE_COMMENT:
        return scan_line_comment(scanner, at);
    case IN_STRING:
        return scan_string(scanner, at, at);
    case IN_RAW_STRING:
        return scan_raw_string(scanner, at, at);
    default:
        return at;
    }
}

void syntax_add_line(const SyntaxMarkup *markup, SyntaxState *state, Str line, Buffer *out) {
    const char *begin = line.data ? line.data : "", *end = begin + line.size;
    Scanner scanner = {markup, state, out, begin, end, begin};
    if (!state->language) {
        add_text(&scanner, begin, end);
        return;
    }
    for (const char *at = resume(&scanner); at < end;) {
        char class = class_of(*at);
        if (class == '.')
            at++;
        else if (class == 'w')
            at = scan_word(&scanner, at);
        else if (class == '0')
            at = scan_number(&scanner, at);
        else if (class == '/')
            at = scan_slash(&scanner, at);
        else if (class == '#')
            at = scan_directive(&scanner, at);
        else if (needs_escape(*at))
            at = scan_escaped(&scanner, at, end);
        else
            at = scan_quote(&scanner, at);
    }
    flush(&scanner, end);
}
