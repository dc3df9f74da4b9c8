#include "source/defensive.h"

static bool stops_program(Str word) {
    static const char *const parts[] = {"assert", "abort", "unreachable", "panic", "builtin_trap"};
    char lower[64];
    word = str_take(word, sizeof lower);
    for (size_t i = 0; i < word.size; i++)
        lower[i] =
            (char)(word.data[i] >= 'A' && word.data[i] <= 'Z' ? word.data[i] | 0x20 : word.data[i]);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (str_contains((Str){lower, word.size}, str_from(parts[i])))
            return true;
    return str_equal(word, STR("terminate")) || str_equal(word, STR("BUG"));
}

typedef enum { LINE_IDLE, LINE_STOPS, LINE_WORKS } LineWork;

static LineWork work_of_line(const FileTokens *file, uint32_t line, bool skip_header) {
    const Tokens *tokens = &file->code;
    uint32_t at = tokens_from_line(file, line), end = tokens_from_line(file, line + 1);
    for (; at < end; at++) {
        if (TOKEN_IS_AMONG(tokens, at, " case default "))
            while (at < end && token_mark(tokens, at) != ':')
                at++;
        else if (skip_header && TOKEN_IS(tokens, at, "if"))
            at = token_after(tokens, at + 1) - 1;
        else if (token_mark(tokens, at) == MARK_WORD && token_mark(tokens, at + 1) != MARK_SCOPE &&
                 !TOKEN_IS_AMONG(tokens, at, " else break "))
            return stops_program(token_text(tokens, at)) ? LINE_STOPS : LINE_WORKS;
    }
    return LINE_IDLE;
}

bool gap_is_defensive(const FileTokens *file, const Gap *gap) {
    if (gap->kind == GAP_ARM)
        return work_of_line(file, gap->line, gap->guard.condition.text.size > 0) == LINE_STOPS;
    bool stops = false;
    for (uint32_t i = 0; i < gap->line_count; i++) {
        uint32_t line = gap->lines[i], first = tokens_from_line(file, line);
        unsigned before = token_mark(&file->code, first - 1);
        if ((gap->kind == GAP_FUNCTION && line == gap->function->line) ||
            (stops && (before == ',' || before == '(' || TOKEN_IS(&file->code, first, "return"))))
            continue;
        LineWork work = work_of_line(file, line, false);
        if (work == LINE_WORKS)
            return false;
        stops |= work == LINE_STOPS;
    }
    return stops;
}
