#include "source/brackets.h"

enum { MAX_KEPT = 32, MAX_TABLE_DEPTH = 8 };

/* Of a closing bracket, the opening one. Of an opening one, itself. */
static const unsigned char openers[128] = {
    ['('] = '(', [')'] = '(', ['['] = '[', [']'] = '[', ['{'] = '{', ['}'] = '{'};

/* Opening and closing take the same steps, as a branch between them would be mispredicted. */
void brackets_match(Brackets *brackets, Tokens *tokens, const uint32_t *indices, size_t count) {
    VECTOR_RESERVE(&brackets->open, brackets->open.count + count + 2);
    Token *all = tokens->all.items;
    Bracket *open = brackets->open.items;
    size_t depth = brackets->open.count;
    open[0] = (Bracket){0};
    for (const uint32_t *at = indices; at < indices + count; at++) {
        uint32_t mark = all[*at].mark, opener = openers[mark];
        size_t opens = opener == mark;
        open[depth + 1] = (Bracket){*at, mark};
        depth += opens;
        if (open[depth].mark != opener) {
            /* A stray parenthesis must not unbalance the braces for the rest of the file. */
            while (opener == '{' && depth > 0 && open[depth].mark != '{')
                depth--;
            if (open[depth].mark != opener)
                continue;
        }
        uint32_t partner = open[depth].token;
        all[*at].to_partner = partner - *at;
        all[partner].to_partner = *at - partner;
        depth += opens - 1;
    }
    brackets->open.count = depth;
}

void brackets_enter_conditional(Brackets *brackets) {
    size_t depth = brackets->open.count, count = LESSER(depth, (size_t)MAX_KEPT);
    VECTOR_APPEND(&brackets->kept, brackets->open.items + depth + 1 - count, count);
    VECTOR_PUSH(&brackets->kept, (Bracket){(uint32_t)depth, (uint32_t)count});
}

void brackets_start_arm(Brackets *brackets) {
    const Bracket *last = &VECTOR_LAST(&brackets->kept);
    brackets->open.count = last->token;
    for (size_t i = 1; i <= last->mark; i++)
        brackets->open.items[last->token + 1 - i] = *(last - i);
}

void brackets_leave_conditional(Brackets *brackets) {
    brackets->kept.count -= VECTOR_LAST(&brackets->kept).mark + 1;
}

bool brackets_are_in_table(const Brackets *brackets, const Tokens *tokens) {
    size_t depth = brackets->open.count;
    if (depth == 0 || depth > MAX_TABLE_DEPTH)
        return false;
    while (depth > 0 && brackets->open.items[depth].mark == '{')
        depth--;
    return depth == 0 && token_mark(tokens, brackets->open.items[1].token - 1) == '=';
}

void brackets_free(Brackets *brackets) {
    VECTOR_FREE(&brackets->open);
    VECTOR_FREE(&brackets->kept);
}
