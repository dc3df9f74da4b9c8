#include "read/branch_stack.h"

#include "base/limits.h"

enum { MAX_BRANCHES = 1024 }; /* hardware keeps 16 to 64 */

typedef struct {
    Str symbol; /* empty if unresolved */
    Str module;
    uint32_t offset;
} Place;

typedef struct {
    Place from, to;
    uint32_t cycles;
} Branch;

static bool take_one_of(Str *text, const char *bytes) {
    if (text->size == 0 || text->data[0] == '\0' || !strchr(bytes, text->data[0]))
        return false;
    *text = str_drop(*text, 1);
    return true;
}

/* Takes "/P/-/-/28" and whatever follows it up to a space. */
static bool take_flags(Str *text, uint32_t *cycles) {
    Str rest = *text;
    if (!take_one_of(&rest, "/") || !take_one_of(&rest, "PM-"))
        return false;
    take_one_of(&rest, "N");
    if (!take_one_of(&rest, "/") || !take_one_of(&rest, "X-") || !take_one_of(&rest, "/") ||
        !take_one_of(&rest, "A-") || !take_one_of(&rest, "/"))
        return false;
    size_t digits = 0;
    while (digits < rest.size && is_digit(rest.data[digits]))
        digits++;
    uint64_t value = 0;
    if (!str_to_u64(str_take(rest, digits), &value) || value > UINT32_MAX)
        return false;
    *cycles = (uint32_t)value;
    *text = str_drop(rest, str_find_byte(rest, ' '));
    return true;
}

/* Takes one branch, and gives the text before its flags. */
static bool take_branch_text(Str *text, Str *ends, uint32_t *cycles) {
    for (size_t at = 0; at < text->size; at++) {
        Str rest = str_drop(*text, at);
        if (text->data[at] == '/' && take_flags(&rest, cycles)) {
            *ends = str_take(*text, at);
            *text = rest;
            return true;
        }
    }
    return false;
}

bool branch_stack_ends_line(Str line) {
    while (line.size > 0 && is_space(line.data[line.size - 1]))
        line.size--;
    if (line.size == 0 || line.data[line.size - 1] == ')' || line.data[line.size - 1] == ':')
        return false;
    size_t space = str_find_last_byte(line, ' ');
    Str word = space == STR_NOT_FOUND ? line : str_drop(line, space), ends;
    uint32_t cycles = 0;
    return take_branch_text(&word, &ends, &cycles);
}

/* Takes "(PATH)", whose own parentheses balance. */
static bool take_module(Str *text, Str *module) {
    size_t depth = 0;
    for (size_t at = 0; at < text->size && text->data[0] == '('; at++) {
        depth += text->data[at] == '(';
        if (text->data[at] == ')' && --depth == 0) {
            *module = str_drop(str_take(*text, at), 1);
            *text = str_drop(*text, at + 1);
            return true;
        }
    }
    return false;
}

/* Takes "NAME+0xHEX" or "[unknown]". An address that no function holds has no offset to keep. */
static bool take_symbol(Str *text, Place *place) {
    for (size_t at = 0; at < text->size && at <= LIMIT_NAME_BYTES; at++) {
        Str rest = str_drop(*text, at);
        if (str_strip_prefix(&rest, STR("[unknown]"))) {
            *text = rest;
            return true;
        }
        if (!str_strip_prefix(&rest, STR("+0x")))
            continue;
        Str digits = rest;
        while (take_one_of(&rest, "0123456789abcdef"))
            ;
        uint64_t offset = 0;
        if (!str_to_hex(str_take(digits, digits.size - rest.size), &offset))
            return false;
        if (offset < BLOCK_START_UNKNOWN)
            *place = (Place){.symbol = str_take(*text, at), .offset = (uint32_t)offset};
        *text = rest;
        return true;
    }
    return false;
}

bool branch_stack_cut(Str *text, Str *branches) {
    Str rest = *text;
    Place own = {0};
    if (!take_symbol(&rest, &own) || !take_one_of(&rest, " ") || !take_module(&rest, &own.module))
        return false;
    text->size -= rest.size;
    *branches = rest;
    return true;
}

/* A bare address, as the `brstack` field prints it, is unresolved. */
static bool take_place(Str *text, Place *place) {
    *place = (Place){0};
    if (str_strip_prefix(text, STR("0x"))) {
        while (take_one_of(text, "0123456789abcdef"))
            ;
    } else if (!take_symbol(text, place)) {
        return false;
    }
    take_module(text, &place->module);
    return true;
}

static bool take_branch(Str *text, Branch *branch) {
    Str ends;
    if (!take_branch_text(text, &ends, &branch->cycles))
        return false;
    *text = str_trim(*text);
    return take_place(&ends, &branch->from) && take_one_of(&ends, "/") &&
           take_place(&ends, &branch->to) && ends.size == 0;
}

/* The block runs from where the older branch landed to where this one left. */
static void add_block(const Branch *branch, const Branch *older, NamePool *names,
                      BlockCycles *blocks) {
    const Place *end = &branch->from;
    if (branch->cycles == 0 || end->symbol.size == 0)
        return;
    bool starts_here = older && str_equal(older->to.symbol, end->symbol) &&
                       str_equal(older->to.module, end->module) && older->to.offset < end->offset;
    TimedBlock block = {.symbol = name_intern(names, end->symbol),
                        .module = name_intern(names, end->module),
                        .start = starts_here ? older->to.offset : BLOCK_START_UNKNOWN,
                        .end = end->offset};
    block_cycles_add(blocks, &block, branch->cycles);
}

bool branch_stack_read(Str branches, NamePool *names, BlockCycles *blocks) {
    Branch stack[MAX_BRANCHES];
    size_t count = 0;
    for (branches = str_trim(branches); branches.size > 0; count++)
        if (count == MAX_BRANCHES || !take_branch(&branches, &stack[count]))
            return false;
    if (count == 0 || stack[0].cycles == 0)
        return true;
    for (size_t i = count; i-- > 0;)
        add_block(&stack[i], i + 1 < count ? &stack[i + 1] : NULL, names, blocks);
    return true;
}
