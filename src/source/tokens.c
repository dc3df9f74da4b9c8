#include "source/tokens.h"

#include "base/byte_block.h"
#include "base/number.h"
#include "base/search.h"

enum { MAX_ANGLE_TOKENS = 120, MAX_JOINED_BYTES = 240 };

void file_tokens_free(FileTokens *tokens) {
    VECTOR_FREE(&tokens->code.all);
    VECTOR_FREE(&tokens->directives.all);
    VECTOR_FREE(&tokens->line_starts);
}

bool is_in_capitals(Str word) {
    for (size_t i = 0; i < word.size; i++)
        if (word.data[i] >= 'a' && word.data[i] <= 'z')
            return false;
    return true;
}

bool is_in_list(Str word, WordList list) {
    for (size_t at = 0; word.size > 0 && at + word.size + 1 < list.size; at += BYTE_BLOCK_SIZE) {
        const char *space = list.words + at;
        for (unsigned found =
                 byte_block_bits((byte_block_at(space) == ' ') &
                                 (byte_block_at(space + 1) == (signed char)word.data[0]) &
                                 (byte_block_at(space + word.size + 1) == ' '));
             found != 0; found &= found - 1)
            if (memcmp(space + __builtin_ctz(found) + 1, word.data, word.size) == 0)
                return true;
    }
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
