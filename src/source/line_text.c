#include "source/line_text.h"

#include "source/lexer.h"

enum { MAX_STATEMENT_LINES = 5, MAX_JOINED_BYTES = 160, MAX_EXAMINED_BYTES = 1000, TAB = 8 };

typedef struct {
    Str code;   /* trimmed, and without a trailing comment */
    int opened; /* parentheses that it leaves open */
    int closed; /* and those of earlier lines that it closes */
} CodeLine;

static bool is_one_of(char c, const char *set) {
    return c != '\0' && strchr(set, c) != NULL;
}

static Str examined_part(Str line) {
    return str_take(str_trim(line), MAX_EXAMINED_BYTES);
}

static void count_parentheses(CodeLine *line, Str plain) {
    for (size_t i = 0; i < plain.size; i++)
        if (plain.data[i] == '(')
            line->opened++;
        else if (plain.data[i] == ')' && line->opened > 0)
            line->opened--;
        else if (plain.data[i] == ')')
            line->closed++;
}

/* Each line is read by itself and in no language, because stored ids depend on the result. */
static CodeLine scan(Str line) {
    CodeLine result = {.code = STR("")};
    Lexer lexer = lexer_start(language_of(STR("")), examined_part(line));
    do {
        const char *first = lexer.at;
        lexer_next_special(&lexer);
        Str plain = str_trim(str_between(first, lexer.special.text.data));
        count_parentheses(&result, plain);
        if (lexer.special.kind != SPAN_COMMENT && lexer.special.kind != SPAN_END)
            result.code = str_between(lexer.begin, lexer.at);
        else if (plain.size > 0)
            result.code = str_between(lexer.begin, plain.data + plain.size);
    } while (lexer.special.kind != SPAN_END);
    return result;
}

static bool ends_in_one_of(Str code, const char *set) {
    return code.size > 0 && is_one_of(code.data[code.size - 1], set);
}

bool text_is_closing_brace(Str line) {
    Str code = scan(line).code;
    for (size_t i = 0; i < code.size; i++)
        if (!is_one_of(code.data[i], "});, \t"))
            return false;
    return str_find_byte(code, '}') != STR_NOT_FOUND;
}

bool text_starts_handler(Str line) {
    static const char *const keywords[] = {"catch", "except", "rescue"};
    line = str_trim(line);
    while (str_strip_prefix(&line, STR("}")))
        line = str_trim(line);
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (str_strip_prefix(&line, str_from(keywords[i])))
            return line.size == 0 || is_one_of(line.data[0], " \t({:");
    return false;
}

size_t text_indent(Str line) {
    size_t width = 0;
    for (size_t i = 0; i < line.size && is_space(line.data[i]); i++)
        width += line.data[i] == '\t' ? TAB - width % TAB : 1;
    return width;
}

size_t text_guard_indent(const SourceText *source, uint32_t line) {
    size_t indent = text_indent(source_line(source, line));
    Str before = source_line(source, line - 1);
    bool opens = str_contains(before, STR("else")) || str_ends_with(str_trim(before), STR("{"));
    return opens ? LESSER(indent, text_indent(before)) : indent;
}

bool text_is_in_handler(const SourceText *source, uint32_t line) {
    Str above = str_trim(source_line(source, line - 1));
    bool after_brace = str_equal(above, STR("{"));
    return text_starts_handler(source_line(source, line)) ||
           text_starts_handler(after_brace ? source_line(source, line - 2) : above);
}

static bool runs_on(Str above, Str below) {
    if (above.size == 0 || ends_in_one_of(above, ";{}"))
        return false;
    return ends_in_one_of(above, "(,&|=?") || (below.size > 0 && is_one_of(below.data[0], "&|?:"));
}

LineRange text_statement(const SourceText *source, uint32_t line) {
    LineRange range = {line, line};
    CodeLine top = scan(source_line(source, line)), bottom = top;
    int opened = top.opened, unmatched = top.closed;
    while (range.first > 1 && line - range.first < MAX_STATEMENT_LINES) {
        CodeLine above = scan(source_line(source, range.first - 1));
        if (ends_in_one_of(above.code, "{}") ||
            (unmatched == 0 && above.opened == 0 && !runs_on(above.code, top.code)))
            break;
        opened += above.opened > unmatched ? above.opened - unmatched : 0;
        unmatched = above.closed + (unmatched > above.opened ? unmatched - above.opened : 0);
        top = above;
        range.first--;
    }
    while (range.last - line < MAX_STATEMENT_LINES && range.last < source_line_count(source)) {
        CodeLine below = scan(source_line(source, range.last + 1));
        if (ends_in_one_of(bottom.code, "{") || (opened <= 0 && !runs_on(bottom.code, below.code)))
            break;
        opened += below.opened - below.closed;
        bottom = below;
        range.last++;
    }
    return range;
}

void text_join(Buffer *out, const SourceText *source, LineRange range) {
    size_t start = out->size;
    for (uint32_t line = range.first; line <= range.last; line++) {
        Str code = scan(source_line(source, line)).code;
        bool spaced = true;
        for (size_t i = 0; i < code.size; i++) {
            char c = code.data[i];
            bool starts_character = ((unsigned char)c & 0xc0) != 0x80;
            if (out->size - start >= MAX_JOINED_BYTES && starts_character) {
                buffer_add_text(out, " ...");
                return;
            }
            if (!is_space(c) && spaced && out->size > start)
                buffer_add_byte(out, ' ');
            spaced = is_space(c);
            if (!spaced)
                buffer_add_byte(out, c);
        }
    }
}

uint64_t text_hash(Str line, Buffer *scratch) {
    bool may_have_comment = str_find_byte(line, '/') != STR_NOT_FOUND;
    Str code = may_have_comment ? scan(line).code : examined_part(line);
    char *squeezed = buffer_reserve(scratch, code.size);
    size_t size = 0;
    for (size_t i = 0; i < code.size; i++) {
        squeezed[size] = code.data[i];
        size += !is_space(code.data[i]);
    }
    return str_hash((Str){squeezed, size});
}
