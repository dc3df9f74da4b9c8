/* Each reader takes one production off the symbol and prints it, or gives up with false. A plain
 * type is printed from left to right, so a substitution is a copy of earlier text. */
#include "model/symbol_plain.h"

#include "base/number.h"

enum { MAX_TEXT_BYTES = 4096, MAX_SUBSTITUTIONS = 128, MAX_DEPTH = 40 };

typedef struct {
    Str text;
    bool takes_modifiers; /* not a function or an array, where they stand in the middle */
} Substitution;

typedef struct {
    const char *at, *end;
    char *out;
    bool names_parameters;
    unsigned depth;
    Str class_name;        /* for a constructor or destructor */
    const char *comma_end; /* where a comma before an empty pack was taken back */
    bool takes_modifiers;  /* of the latest type */
    bool has_return_type;  /* of the latest name */
    size_t substitution_count;
    Substitution substitutions[MAX_SUBSTITUTIONS];
    char text[MAX_TEXT_BYTES];
} Reader;

static bool read_type(Reader *reader);
static bool read_parameters(Reader *reader);

static inline bool skip(Reader *reader, char code) {
    return *reader->at == code && ++reader->at;
}

static inline bool print(Reader *reader, Str text) {
    if (text.size > (size_t)(reader->text + MAX_TEXT_BYTES - reader->out))
        return false;
    memcpy(reader->out, text.data, text.size);
    reader->out += text.size;
    return true;
}

static inline bool ends_with(const Reader *reader, Str text) {
    return str_ends_with(str_between(reader->text, reader->out), text);
}

static bool remember(Reader *reader, const char *start, bool takes_modifiers) {
    reader->takes_modifiers = takes_modifiers;
    if (reader->substitution_count == MAX_SUBSTITUTIONS)
        return false;
    reader->substitutions[reader->substitution_count++] =
        (Substitution){str_between(start, reader->out), takes_modifiers};
    return true;
}

static Str take_digits(Reader *reader) {
    const char *start = reader->at;
    while (is_digit(*reader->at))
        reader->at++;
    return str_between(start, reader->at);
}

static size_t take_number(Reader *reader) {
    size_t number = 0;
    for (; is_digit(*reader->at) && number < MAX_TEXT_BYTES; reader->at++)
        number = 10 * number + (size_t)(*reader->at - '0');
    return number;
}

static bool read_identifier(Reader *reader) {
    size_t size = take_number(reader);
    if (size == 0 || size >= MAX_TEXT_BYTES || size > (size_t)(reader->end - reader->at))
        return false;
    Str name = {reader->at, size};
    reader->at += size;
    if (str_equal(name, STR("_GLOBAL__N_1")))
        name = STR("(anonymous namespace)");
    reader->class_name = name;
    return !str_starts_with(name, STR("_GLOBAL_")) && print(reader, name);
}

static bool read_operator(Reader *reader) {
    static const char operators[][5] = {"cl()", "ix[]", "aS=",  "eq==", "ne!=", "lt<",
                                        "gt>",  "le<=", "ge>=", "ls<<", "de*",  "pt->",
                                        "pp++", "mm--", "pl+",  "mi-",  "pL+=", "nt!"};
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (reader->at[0] == operators[i][0] && reader->at[1] == operators[i][1]) {
            reader->at += 2;
            return print(reader, STR("operator")) && print(reader, str_from(operators[i] + 2));
        }
    return false;
}

/* After the U. */
static bool read_lambda(Reader *reader) {
    if (!skip(reader, 'l') || reader->names_parameters || !print(reader, STR("{lambda")) ||
        !read_parameters(reader) || !skip(reader, 'E'))
        return false;
    char digits[U64_DIGITS];
    size_t number = is_digit(*reader->at) ? take_number(reader) + 2 : 1;
    return skip(reader, '_') && print(reader, STR("#")) &&
           print(reader, str_between(digits, put_u64(digits, number))) && print(reader, STR("}"));
}

static bool read_unqualified_name(Reader *reader, bool *is_special_member) {
    char first = reader->at[0];
    *is_special_member = first == 'C' || first == 'D';
    bool ok;
    if (*is_special_member) {
        char variant = reader->at[1];
        if (reader->class_name.size == 0 || variant < (first == 'C' ? '1' : '0') || variant > '2')
            return false;
        reader->at += 2;
        ok = (first == 'C' || print(reader, STR("~"))) && print(reader, reader->class_name);
    } else if (skip(reader, 'L')) { /* static */
        ok = read_identifier(reader) && *reader->at != '_';
    } else if (skip(reader, 'U')) {
        ok = read_lambda(reader);
    } else {
        ok = is_digit(first) ? read_identifier(reader) : read_operator(reader);
    }
    Str class_name = reader->class_name;
    while (ok && skip(reader, 'B'))
        ok = print(reader, STR("[abi:")) && read_identifier(reader) && print(reader, STR("]"));
    reader->class_name = class_name;
    return ok;
}

/* After the S. */
static bool read_substitution(Reader *reader) {
    reader->takes_modifiers = true;
    if (skip(reader, 'a')) {
        reader->class_name = STR("allocator");
        return print(reader, STR("std::allocator"));
    }
    size_t index = 0; /* S_ is the first, and then they count from S0_ in base 36 */
    for (; *reader->at != '_'; reader->at++) {
        char digit = *reader->at;
        if (index > MAX_SUBSTITUTIONS || !(is_digit(digit) || (digit >= 'A' && digit <= 'Z')))
            return false;
        index = 36 * (index - (index > 0)) +
                (size_t)(is_digit(digit) ? digit - '0' : digit - 'A' + 10) + 1;
    }
    reader->at++;
    if (index >= reader->substitution_count)
        return false;
    reader->takes_modifiers = reader->substitutions[index].takes_modifiers;
    return print(reader, reader->substitutions[index].text);
}

/* After the L. */
static bool read_literal(Reader *reader) {
    static const char codes[] = "ijlmxy", suffixes[][4] = {"", "u", "l", "ul", "ll", "ull"};
    if (skip(reader, 'b'))
        return (skip(reader, '0') ? print(reader, STR("false"))
                                  : skip(reader, '1') && print(reader, STR("true"))) &&
               skip(reader, 'E');
    const char *code = memchr(codes, *reader->at, sizeof codes - 1);
    bool is_enum = *reader->at == 'N' || *reader->at == 'S' || is_digit(*reader->at);
    if (code)
        reader->at++;
    else if (!is_enum || !print(reader, STR("(")) || !read_type(reader) || !print(reader, STR(")")))
        return false;
    return (!skip(reader, 'n') || print(reader, STR("-"))) && is_digit(*reader->at) &&
           print(reader, take_digits(reader)) &&
           (!code || print(reader, str_from(suffixes[code - codes]))) && skip(reader, 'E');
}

/* Up to the E, which it takes too. */
static bool read_arguments(Reader *reader) {
    char *kept = reader->out;
    bool ok = ++reader->depth < MAX_DEPTH;
    for (bool first = true; ok && !skip(reader, 'E'); first = false) {
        ok = first || print(reader, STR(", "));
        const char *start = reader->out;
        ok = ok && (skip(reader, 'J')   ? read_arguments(reader)
                    : skip(reader, 'L') ? read_literal(reader)
                                        : read_type(reader));
        kept = reader->out > start ? reader->out : kept;
    }
    reader->comma_end = reader->out > kept ? kept : reader->comma_end;
    reader->out = kept;
    reader->depth--;
    return ok;
}

/* After the I, and after some name. */
static bool read_template_arguments(Reader *reader) {
    Str class_name = reader->class_name;
    if (!print(reader, reader->out[-1] == '<' ? STR(" <") : STR("<")) || !read_arguments(reader))
        return false;
    reader->class_name = class_name;
    bool spaced = reader->out[-1] == '>' && reader->out != reader->comma_end;
    return spaced ? print(reader, STR(" >")) : print(reader, STR(">"));
}

/* A nested name after its N and qualifiers, or else one with at most std:: and arguments. The whole
 * is no substitution yet, as a function's name never is. */
static bool read_name(Reader *reader, bool nested) {
    const char *start = reader->out;
    bool is_special_member = false, is_known = false;
    if (!skip(reader, 'S')) {
        if (!read_unqualified_name(reader, &is_special_member))
            return false;
    } else if (skip(reader, 't')) {
        if (!print(reader, STR("std::")) || !read_unqualified_name(reader, &is_special_member))
            return false;
    } else if (read_substitution(reader) && reader->takes_modifiers) {
        is_known = true;
    } else {
        return false;
    }
    bool has_arguments = false;
    for (; nested ? !skip(reader, 'E') : *reader->at == 'I' && !has_arguments; is_known = false) {
        if (!is_known && !remember(reader, start, true))
            return false;
        has_arguments = !has_arguments && skip(reader, 'I');
        if (has_arguments
                ? !read_template_arguments(reader)
                : !print(reader, STR("::")) || !read_unqualified_name(reader, &is_special_member))
            return false;
    }
    reader->has_return_type = has_arguments && !is_special_member;
    return !is_known;
}

/* Up to an E or the end. */
static bool read_parameters(Reader *reader) {
    if (!print(reader, STR("(")))
        return false;
    if (!skip(reader, 'v'))
        do {
            /* Compilers give no parameter an array, a function or a const type. */
            if (!read_type(reader) || !reader->takes_modifiers || ends_with(reader, STR(" const")))
                return false;
        } while (*reader->at != 'E' && *reader->at != '\0' && print(reader, STR(", ")));
    return print(reader, STR(")"));
}

/* After the Z: a class or a lambda inside a function that is no template. */
static bool read_local_type(Reader *reader) {
    bool nested = skip(reader, 'N'), is_const = nested && skip(reader, 'K');
    if (!read_name(reader, nested) || reader->has_return_type)
        return false;
    if ((*reader->at != 'E' && !read_parameters(reader)) ||
        (is_const && !print(reader, STR(" const"))))
        return false;
    bool is_special_member;
    return skip(reader, 'E') && print(reader, STR("::")) &&
           (is_digit(*reader->at) || *reader->at == 'U') &&
           read_unqualified_name(reader, &is_special_member) && *reader->at != 'I' &&
           *reader->at != '_';
}

static bool read_modified_type(Reader *reader, Str modifier) {
    const char *start = reader->out;
    /* libiberty merges references to references, and repeated qualifiers. */
    return read_type(reader) && reader->takes_modifiers && reader->out[-1] != '&' &&
           (modifier.data[0] != ' ' || !ends_with(reader, modifier)) && print(reader, modifier) &&
           remember(reader, start, true);
}

static bool read_compound_type(Reader *reader) {
    const char *start = reader->out, *code = reader->at++;
    switch (*code) {
    case 'P':
        return read_modified_type(reader, STR("*"));
    case 'R':
        return read_modified_type(reader, STR("&"));
    case 'O':
        return read_modified_type(reader, STR("&&"));
    case 'K':
        return read_modified_type(reader, STR(" const"));
    case 'N':
        return read_name(reader, true) && remember(reader, start, true);
    case 'F':
        return read_type(reader) && reader->takes_modifiers && print(reader, STR(" ")) &&
               read_parameters(reader) && skip(reader, 'E') && remember(reader, start, false);
    case 'A': {
        Str size = take_digits(reader);
        return skip(reader, '_') && read_type(reader) && reader->takes_modifiers &&
               print(reader, STR(" [")) && print(reader, size) && print(reader, STR("]")) &&
               remember(reader, start, false);
    }
    case 'Z':
        return read_local_type(reader) && remember(reader, start, true);
    case 'D':
        return skip(reader, 'n') && print(reader, STR("decltype(nullptr)"));
    case 'T': {
        size_t index = is_digit(*reader->at) ? take_number(reader) + 1 : 0;
        return reader->names_parameters && skip(reader, '_') && *reader->at != 'I' &&
               print(reader, symbol_parameter_letter(index)) && remember(reader, start, true);
    }
    case 'S':
        if (skip(reader, 'o'))
            return *reader->at != 'I' && *reader->at != 'B' && print(reader, STR("std::ostream"));
        if (*reader->at != 't') {
            if (!read_substitution(reader) || *reader->at == 'B')
                return false;
            return !skip(reader, 'I') ||
                   (reader->takes_modifiers && read_template_arguments(reader) &&
                    remember(reader, start, true));
        }
        break;
    default:
        if (!is_digit(*code))
            return false;
    }
    reader->at = code;
    return read_name(reader, false) && remember(reader, start, true);
}

static bool read_type(Reader *reader) {
    static const char *const builtins['z' - 'a' + 1] = {"signed char",
                                                        "bool",
                                                        "char",
                                                        "double",
                                                        "long double",
                                                        "float",
                                                        NULL,
                                                        "unsigned char",
                                                        "int",
                                                        "unsigned int",
                                                        NULL,
                                                        "long",
                                                        "unsigned long",
                                                        NULL,
                                                        NULL,
                                                        NULL,
                                                        NULL,
                                                        NULL,
                                                        "short",
                                                        "unsigned short",
                                                        NULL,
                                                        "void",
                                                        "wchar_t",
                                                        "long long",
                                                        "unsigned long long",
                                                        "..."};
    char code = *reader->at;
    reader->takes_modifiers = true;
    if (code >= 'a' && code <= 'z')
        return builtins[code - 'a'] && print(reader, str_from(builtins[*reader->at++ - 'a']));
    bool ok = ++reader->depth < MAX_DEPTH && read_compound_type(reader);
    reader->depth--;
    return ok;
}

bool symbol_demangle_plain(Buffer *out, Str symbol, SymbolStyle style) {
    if (!str_strip_prefix(&symbol, STR("_Z")))
        return false;
    Reader reader; /* too large to zero */
    memset(&reader, 0, offsetof(Reader, substitutions));
    reader.at = symbol.data;
    reader.end = symbol.data + symbol.size;
    reader.out = reader.text;
    reader.names_parameters = style == SYMBOL_GENERIC;
    bool nested = skip(&reader, 'N'), is_const = nested && skip(&reader, 'K');
    if (!read_name(&reader, nested))
        return false;
    Str name = str_between(reader.text, reader.out), parameters = {0};
    if (style != SYMBOL_BRIEF) {
        if (reader.has_return_type &&
            (style == SYMBOL_FULL || !read_type(&reader) || !reader.takes_modifiers))
            return false;
        const char *start = reader.out;
        if (!read_parameters(&reader) || reader.at != reader.end ||
            (is_const && !print(&reader, STR(" const"))))
            return false;
        parameters = str_between(start, reader.out);
    }
    buffer_add(out, name);
    buffer_add(out, parameters);
    return true;
}
