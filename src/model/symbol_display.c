#include "model/symbol_display.h"

#include "base/byte_block.h"
#include "base/memory.h"
#include "base/number.h"
#include "model/symbol.h"
#include "model/symbol_match.h"
#include "model/symbol_parts.h"

enum {
    MAX_SCOPED_PARAMETER_BYTES = 36,
    MAX_PARAMETER_BYTES = 64,
    MAX_LOOKAHEAD_DEPTH = 8, /* each level of parentheses reads what is in them again */
};

/* One pass over a demangled name, or over its parameters. */
typedef struct {
    Buffer *out;
    Str rest;
    bool hides_arguments, hides_scopes;
    bool stops_at_parameters;
    size_t start;                  /* of this pass in `out` */
    size_t depth, angles;          /* open brackets, and how many of them are "<" */
    bool is_template, in_template; /* it has arguments; so has one of its scopes */
} Shortener;

static Str written(const Shortener *pass) {
    return str_drop(buffer_str(pass->out), pass->start);
}

static bool replace(Shortener *pass, Str spelled, Str shown) {
    bool found = str_strip_prefix(&pass->rest, spelled);
    if (found)
        buffer_add(pass->out, shown);
    return found;
}

static void skip_qualifiers(Str *rest) {
    while (str_strip_prefix(rest, STR(" const")) || str_strip_prefix(rest, STR(" volatile")) ||
           str_strip_prefix(rest, STR(" &&")) || str_strip_prefix(rest, STR(" &")))
        ;
}

/* A lambda's body is the lambda, as far as a reader cares. */
static void skip_call_operator(Shortener *pass) {
    if (!str_strip_prefix(&pass->rest, STR("::operator()")))
        return;
    if (str_starts_with(pass->rest, STR("<")) && (!pass->hides_arguments || pass->depth > 0))
        return;
    if (str_starts_with(pass->rest, STR("<")))
        symbol_skip_group(&pass->rest);
    if (str_starts_with(pass->rest, STR("(")) && symbol_skip_group(&pass->rest))
        skip_qualifiers(&pass->rest);
}

/* "{lambda(int)#1}", or clang's "$_0". */
static bool shorten_lambda(Shortener *pass) {
    Str rest = pass->rest;
    bool from_zero = str_strip_prefix(&rest, STR("$_"));
    if (!from_zero && !(str_strip_prefix(&rest, STR("{lambda")) && symbol_skip_group(&rest) &&
                        str_strip_prefix(&rest, STR("#"))))
        return false;
    uint64_t number = 0;
    for (; rest.size > 0 && is_digit(rest.data[0]); rest = str_drop(rest, 1))
        number = 10 * number + (uint64_t)(rest.data[0] - '0');
    if (from_zero ? !str_starts_with(rest, STR("::operator()"))
                  : !str_strip_prefix(&rest, STR("}")))
        return false;
    buffer_add_text(pass->out, "{lambda#");
    buffer_add_u64(pass->out, number + from_zero);
    buffer_add_byte(pass->out, '}');
    pass->rest = rest;
    skip_call_operator(pass);
    return true;
}

static bool skip_default_argument(Shortener *pass) {
    static const char *const defaults[] = {"allocator", "char_traits", "default_delete",
                                           "less",      "hash",        "equal_to"};
    Str rest = pass->rest;
    if (pass->angles == 0 || !str_strip_prefix(&rest, STR(", std::")))
        return false;
    str_strip_prefix(&rest, STR("__1::"));
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (str_strip_prefix(&rest, str_from(defaults[i]))) {
            bool found =
                str_starts_with(rest, STR("<")) && symbol_skip_group(&rest) &&
                (str_starts_with(rest, STR(" >")) || str_starts_with(rest, STR(", std::")));
            pass->rest = found ? rest : pass->rest;
            return found;
        }
    return false;
}

/* basic_string<char, ...> is string, and so for the streams. */
static bool shorten_text_type(Shortener *pass) {
    Str rest = pass->rest;
    SymbolPiece word;
    if (!str_ends_with(written(pass), STR("std::")) || !str_strip_prefix(&rest, STR("basic_")) ||
        !symbol_next_piece(&rest, &word) || !str_starts_with(rest, STR("<char, std::")) ||
        !symbol_skip_group(&rest))
        return false;
    buffer_add(pass->out, word.text);
    pass->rest = rest;
    return true;
}

/* What is local to a function has that function's parameters in the middle of its name. */
static bool shorten_parentheses(Shortener *pass) {
    Str after = pass->rest;
    if (pass->depth >= MAX_LOOKAHEAD_DEPTH || !symbol_skip_group(&after))
        return false;
    if (str_starts_with(after, STR("..."))) { /* a pack: "(T&&)..." */
        pass->rest = str_drop(pass->rest, 1);
        return true;
    }
    skip_qualifiers(&after);
    if (!str_starts_with(after, STR("::")))
        return false;
    pass->rest = after;
    return true;
}

/* Takes what need not be shown as it is spelled off the text, if that starts with any. */
static bool shorten_noise(Shortener *pass) {
    switch (pass->rest.data[0]) {
    case '(':
        return replace(pass, STR("(anonymous namespace)::"), STR("")) || shorten_parentheses(pass);
    case ')':
        return replace(pass, STR(")..."), STR("..."));
    case '{':
    case '$':
        return shorten_lambda(pass);
    case '[':
        return str_starts_with(pass->rest, STR("[abi:")) && symbol_skip_group(&pass->rest);
    case '_':
        return replace(pass, STR("__cxx11::"), STR("")) || replace(pass, STR("__1::"), STR(""));
    case 'b':
        return shorten_text_type(pass);
    case ',':
        return skip_default_argument(pass);
    case ' ':
        return pass->angles > 0 && str_starts_with(pass->rest, STR(" >")) &&
               replace(pass, STR(" "), STR(""));
    default:
        return false;
    }
}

/* The brackets of Rust's <T as Trait>::name and a::<impl T>::name are no arguments. */
static bool hide_arguments(Shortener *pass) {
    Str before = written(pass);
    if (pass->rest.data[0] != '<' || before.size == 0 || str_ends_with(before, STR(".")) ||
        str_starts_with(pass->rest, STR("<impl ")) ||
        (str_ends_with(before, STR(" ")) && !str_ends_with(before, STR("< "))) ||
        (str_ends_with(before, STR("<")) && pass->angles > 0))
        return false;
    pass->is_template |= pass->depth == 0;
    if (!pass->hides_arguments || !symbol_skip_group(&pass->rest))
        return false;
    if (!str_ends_with(before, STR(ELLIPSIS ">"))) /* operator A<T><int> */
        buffer_add_text(pass->out, "<" ELLIPSIS ">");
    return true;
}

/* Which bytes of a block end a run that can be copied as it is: a byte at which a rule may start,
 * or the one before basic_string, __cxx11 or operator. It reads 8 bytes beyond the block. */
static unsigned run_ends(const char *at, bool takes_arguments) {
    ByteBlock bytes = byte_block_at(at), lower = bytes | 0x20;
    ByteBlock next = byte_block_at(at + 1), second = byte_block_at(at + 2);
    ByteBlock word =
        ((lower >= 'a') & (lower <= 'z')) | ((bytes >= '0') & (bytes <= '9')) | (bytes == '_');
    ByteBlock plain = word | (bytes == ':');
    if (takes_arguments)
        plain |= ((bytes | 2) == '>') | (bytes == '*') | (bytes == '&') |
                 ((bytes == ' ') & (next != '>')) |
                 ((bytes == ',') & ((second != 's') | (byte_block_at(at + 5) != ':')));
    return byte_block_bits(
        ~plain | (~word & (((next == 'b') & (second == 'a')) | ((next == '_') & (second == '_')) |
                           ((next == 'o') & (second == 'p')))));
}

/* Of 16. Without -mpopcnt, the compiler's own is a call. */
static size_t count_bits(unsigned bits) {
    bits -= bits >> 1 & 0x5555;
    bits = (bits & 0x3333) + (bits >> 2 & 0x3333);
    bits = (bits + (bits >> 4)) & 0x0f0f;
    return (bits + (bits >> 8)) & 0x1f;
}

/* Most of a long name needs no rule. Returns whether there was any such text to copy. */
static bool copy_plain_run(Shortener *pass) {
    enum { READ_BYTES = BYTE_BLOCK_SIZE + 8 };
    Str text = pass->rest;
    size_t size = 0, opened = 0, closed = 0;
    for (unsigned ends = 0; ends == 0;) {
        char padded[READ_BYTES] = {0};
        const char *at = text.data + size;
        if (text.size - size < READ_BYTES)
            at = memcpy(padded, at, text.size - size);
        ends = run_ends(at, !pass->hides_arguments);
        unsigned taken = (ends - 1) & ~ends;
        opened += count_bits(byte_block_bits(byte_block_at(at) == '<') & taken);
        closed += count_bits(byte_block_bits(byte_block_at(at) == '>') & taken);
        size += (size_t)__builtin_ctz(ends | 1U << BYTE_BLOCK_SIZE);
    }
    buffer_add(pass->out, str_take(text, size));
    pass->rest = str_drop(text, size);
    pass->depth += opened - LESSER(closed, pass->depth + opened);
    pass->angles += opened - LESSER(closed, pass->angles + opened);
    return size > 0;
}

static void shorten(Shortener *pass) {
    pass->start = pass->out->size;
    bool in_operator = false; /* what follows may be a type, with scopes of its own */
    while (pass->rest.size > 0) {
        if (shorten_noise(pass) || hide_arguments(pass))
            continue;
        if (pass->stops_at_parameters && pass->depth == 0 && pass->rest.data[0] == '(' &&
            pass->out->size > pass->start && !str_ends_with(written(pass), STR(" ")))
            return;
        bool by_pieces = pass->hides_scopes || pass->rest.data[0] == 'o' ||
                         (pass->hides_arguments && pass->depth == 0 && pass->is_template);
        if (!by_pieces && copy_plain_run(pass))
            continue;
        SymbolPiece piece = {0};
        symbol_next_piece(&pass->rest, &piece);
        if (pass->hides_scopes && piece.kind == PIECE_WORD &&
            !str_starts_with(pass->rest, STR("::*")) && str_strip_prefix(&pass->rest, STR("::")))
            continue;
        in_operator |= piece.kind == PIECE_OPERATOR && pass->depth == 0;
        pass->in_template |=
            piece.kind == PIECE_SCOPE && pass->depth == 0 && pass->is_template && !in_operator;
        pass->depth += piece.kind == PIECE_OPEN;
        pass->depth -= piece.kind == PIECE_CLOSE && pass->depth > 0;
        pass->angles += piece.text.data[0] == '<';
        pass->angles -= piece.text.data[0] == '>' && pass->angles > 0;
        buffer_add(pass->out, piece.text);
    }
}

/* Overloads mostly differ in their first parameters or in their last. */
static void cut_middle(Buffer *out, size_t start) {
    Str list = str_drop(buffer_str(out), start);
    size_t cut = 0, last = 0, depth = 0;
    for (size_t i = 0; i < list.size; i++) {
        depth += list.data[i] == '(';
        depth -= list.data[i] == ')';
        if (list.data[i] == ',' && depth == 1) {
            last = i;
            cut = cut == 0 || i < MAX_SCOPED_PARAMETER_BYTES ? i : cut;
        }
    }
    if (last - cut <= strlen(", " ELLIPSIS))
        return;
    size_t tail = list.size - last;
    out->size = start + cut;
    buffer_add_text(out, ", " ELLIPSIS);
    memmove(out->data + out->size, out->data + start + last, tail);
    out->size += tail;
}

/* With as much detail as fits. */
static void add_parameters(Buffer *out, Str list) {
    size_t start = out->size;
    for (int level = 0; level < 3; level++) {
        out->size = start;
        shorten(&(Shortener){out, list, .hides_scopes = level > 0, .hides_arguments = level > 1});
        if (out->size - start <= (level == 0 ? MAX_SCOPED_PARAMETER_BYTES : MAX_PARAMETER_BYTES))
            return;
    }
    cut_middle(out, start);
}

/* Only a template's name has one, so only text that was demangled elsewhere. */
static Str without_return_type(Str name) {
    Str head = symbol_strip_parameters(name);
    if (head.size == name.size || !str_ends_with(head, STR(">")))
        return name;
    SymbolPiece piece = {0};
    for (Str rest = name; piece.kind != PIECE_OPERATOR && rest.data < head.data + head.size;) {
        Str group = rest;
        symbol_next_piece(&rest, &piece);
        if (piece.kind == PIECE_OPEN && symbol_skip_group(&group))
            rest = group;
        else if (piece.text.data[0] == ' ' && !str_starts_with(rest, STR("const")))
            name = rest;
    }
    return name;
}

static void add_function_name(Buffer *out, Str name, bool generic) {
    Shortener pass = {out, name, .hides_arguments = true, .stops_at_parameters = true};
    shorten(&pass);
    Str after = pass.rest;
    if (symbol_skip_group(&after)) {
        Str list = str_between(pass.rest.data, after.data);
        /* Where the symbol spells out an instance's types, they are not those of the others. */
        if (list.size > 2 && (generic ? pass.in_template : pass.is_template))
            buffer_add_text(out, "(" ELLIPSIS ")");
        else
            add_parameters(out, list);
    }
    buffer_add(out, after);
}

/* Whether a name that is not mangled may be one that was. Any other is shown as it is. */
static bool may_be_demangled(Str name) {
    bool has_marks = false;
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        if (c == '"' || c == '\\' || (unsigned char)c < ' ')
            return false;
        has_marks |= c == ':' || c == '<' || c == '(';
    }
    return has_marks && !str_ends_with(name, STR("::"));
}

/* LLVM calls a static C function "FILE:NAME". */
static Str without_file(Str symbol) {
    Str unit, name = symbol_strip_unit(symbol, &unit);
    return str_ends_with(unit, STR(".c")) ? name : symbol;
}

bool symbol_add_display_name(Buffer *out, Str symbol) {
    Buffer name = {0};
    bool mangled = symbol_is_mangled(symbol);
    symbol = mangled ? symbol : without_file(symbol);
    bool generic = mangled && symbol_demangle(&name, symbol, SYMBOL_GENERIC, NULL);
    name.size = generic ? name.size : 0;
    bool decoded = generic || (mangled && symbol_demangle(&name, symbol, SYMBOL_BRIEF, NULL));
    if (decoded)
        add_function_name(out, buffer_str(&name), generic);
    else if (!mangled && may_be_demangled(symbol))
        add_function_name(out, without_return_type(symbol), false);
    else
        buffer_add(out, symbol);
    buffer_free(&name);
    return decoded || !mangled;
}

void symbol_add_tidy_name(Buffer *out, Str name) {
    shorten(&(Shortener){.out = out, .rest = name});
}

bool symbol_add_instance_name(Buffer *out, Str symbol) {
    static const SymbolStyle styles[] = {SYMBOL_SIGNATURE, SYMBOL_GENERIC, SYMBOL_BRIEF};
    Buffer name = {0};
    bool mangled = symbol_is_mangled(symbol), decoded = false;
    for (size_t i = 0; i < COUNT_OF(styles) && mangled && !decoded; i++) {
        name.size = 0;
        decoded = symbol_demangle(&name, symbol, styles[i], NULL);
    }
    if (decoded)
        symbol_add_tidy_name(out, buffer_str(&name));
    else if (!mangled && may_be_demangled(symbol))
        symbol_add_tidy_name(out, without_return_type(symbol));
    else
        buffer_add(out, symbol);
    buffer_free(&name);
    return decoded || !mangled;
}
