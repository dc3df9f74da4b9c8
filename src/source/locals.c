#include "source/locals.h"

/* So that time does not grow with the square of a function's length. */
enum { MAX_BLOCK_TOKENS = 3000, MAX_ASSIGNMENTS = 16 };

uint32_t expression_end(const Tokens *tokens, uint32_t at) {
    for (;; at = GREATER(token_after(tokens, at), token_angle_partner(tokens, at))) {
        unsigned mark = token_mark(tokens, at);
        if (mark == ';' || mark == ',' || mark == MARK_NONE || token_partner(tokens, at) < at)
            return at;
    }
}

uint32_t place_in_list(const Tokens *tokens, uint32_t at) {
    uint32_t place = 0;
    for (uint32_t end = bracket_around(tokens, at, MAX_BLOCK_TOKENS);
         (end = expression_end(tokens, end + 1)) < at;)
        place++;
    return place;
}

static bool holds(const Tokens *tokens, uint32_t open, uint32_t at) {
    return open < at && at < token_partner(tokens, open);
}

/* Whether control always passes `set` on its way to `use`, jumps aside. */
static bool always_precedes(const Tokens *tokens, uint32_t set, uint32_t use) {
    uint32_t block = set, at = set;
    do {
        at = block;
        block = bracket_around(tokens, at, MAX_BLOCK_TOKENS);
    } while (block < at && token_mark(tokens, block) != '{' && !holds(tokens, block, use));
    bool is_do = TOKEN_IS(tokens, block - 1, "do");
    if (!holds(tokens, block, use) && !is_do)
        return false;
    /* A statement without braces may still be that of an `if`, and a `case` may be entered anew. */
    for (uint32_t before = at - 1;
         before > block && token_mark(tokens, before) != ';' && token_mark(tokens, before) != '}';
         before = token_before(tokens, before))
        if (TOKEN_IS(tokens, before, "else") || token_mark(tokens, before) == '?' ||
            (before + 1 != at && TOKEN_IS_AMONG(tokens, before, " if while for ")))
            return false;
    return true;
}

/* Whether a loop that starts after `since` leads from `set` back to `use`. */
static bool loops_back(const Tokens *tokens, uint32_t set, uint32_t use, uint32_t since) {
    for (uint32_t at = set, open;
         (open = bracket_around(tokens, at, MAX_BLOCK_TOKENS)) < at && open > since; at = open) {
        uint32_t keyword =
            token_mark(tokens, open - 1) == ')' ? token_before(tokens, open - 1) : open - 1;
        if (keyword < use && TOKEN_IS_AMONG(tokens, keyword, " for while do loop "))
            return true;
    }
    return false;
}

/* A block that ends in a jump, as error handling does, does not lead on to what follows it. */
static bool leaves_before(const Tokens *tokens, uint32_t set, uint32_t use) {
    uint32_t block = bracket_around(tokens, set, MAX_BLOCK_TOKENS),
             last = token_partner(tokens, block) - 2;
    if (token_mark(tokens, block) != '{' || holds(tokens, block, use))
        return false;
    while (last > block && token_mark(tokens, last - 1) != ';' &&
           token_mark(tokens, last - 1) != '}')
        last = token_before(tokens, last);
    return TOKEN_IS_AMONG(tokens, last, " return throw ");
}

static bool sets_same(const Reference *set, const Reference *use) {
    return set->is_set && set->declared == use->declared && set->is_target == use->is_target;
}

static bool is_static(const Tokens *tokens, uint32_t declared) {
    for (uint32_t at = declared;
         token_mark(tokens, at) == MARK_WORD || token_mark(tokens, at) == '*'; at--)
        if (TOKEN_IS(tokens, at, "static"))
            return true;
    return false;
}

bool local_find_assignments(const Tokens *tokens, const Outline *outline, const Reference *use,
                            Indices *found) {
    const Reference *all = outline->references.items;
    size_t here = references_from(outline, use->token), first = here;
    uint32_t since = use->declared;
    bool settled = false, lasts = is_static(tokens, use->declared);
    for (size_t seen = 0; !settled && seen < MAX_ASSIGNMENTS && first > 0 &&
                          all[first - 1].token >= use->declared;) {
        const Reference *set = &all[--first];
        seen += sets_same(set, use);
        settled = sets_same(set, use) && !set->has_member &&
                  token_mark(tokens, set->token + 1) == '=' &&
                  expression_end(tokens, set->token) < use->token &&
                  always_precedes(tokens, set->token, use->token);
        since = settled ? set->token : since;
    }
    for (size_t i = first, later = 0; i < outline->references.count && later < MAX_ASSIGNMENTS;
         i++) {
        const Reference *set = &all[i];
        if (!sets_same(set, use) || i == here)
            continue;
        later += i > here;
        if ((lasts && !settled) ||
            (!leaves_before(tokens, set->token, use->token) &&
             (i < here || loops_back(tokens, set->token, use->token, since))))
            VECTOR_PUSH(found, (uint32_t)i);
    }
    return settled;
}
