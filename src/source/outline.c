/* Walks the declarations of C and C++. Other languages are read as one stretch of code. */
#include "source/scanner.h"

enum { MAX_SCOPE_DEPTH = 64 };

/* One declaration's landmarks outside brackets. Each is 0 if there is none. */
typedef struct {
    uint32_t first, end; /* `end` is at its semicolon or its body */
    uint32_t open;       /* the parenthesis of a function's parameters */
    uint32_t equals, colon;
    uint32_t class_key; /* 1 + the index of `class`, `struct` or `union` */
    bool is_static, is_virtual, is_alias, is_operator, is_enum, is_friend, opens_scope;
} Header;

static void scan_scope(Scanner *scanner, uint32_t first, uint32_t end, Word scope, int depth);

static void declare(Scanner *scanner, Declaration declaration) {
    VECTOR_PUSH(&scanner->outline->declarations, declaration);
}

static bool is_attribute(const Tokens *tokens, uint32_t at) {
    return str_starts_with(token_text(tokens, at), STR("__attr")) ||
           token_is_among(tokens, at, " decltype alignas __declspec noexcept throw requires ");
}

static void note_word(const Tokens *tokens, uint32_t at, Header *header) {
    if (!token_is_among(tokens, at,
                        " static virtual override final typedef using operator enum friend "
                        "namespace class struct union extern "))
        return;
    header->is_static |= TOKEN_IS(tokens, at, "static");
    header->is_virtual |= token_is_among(tokens, at, " virtual override final ");
    header->is_alias |= token_is_among(tokens, at, " typedef using ");
    header->is_operator |= TOKEN_IS(tokens, at, "operator");
    header->is_enum |= TOKEN_IS(tokens, at, "enum");
    header->is_friend |= TOKEN_IS(tokens, at, "friend");
    header->opens_scope |=
        TOKEN_IS(tokens, at, "namespace") ||
        (token_mark(tokens, at + 1) == MARK_STRING && token_mark(tokens, at + 2) == '{');
    if (!header->class_key && token_is_among(tokens, at, " class struct union "))
        header->class_key = at + 1;
}

/* A name in capitals is taken for a macro, unless nothing better follows. */
static void note_parenthesis(const Tokens *tokens, uint32_t at, Header *header) {
    if (header->equals || header->colon || at == header->first || is_attribute(tokens, at - 1))
        return;
    if (!header->open ||
        (is_in_capitals(token_text(tokens, header->open - 1)) &&
         token_mark(tokens, at - 1) == MARK_WORD && !is_in_capitals(token_text(tokens, at - 1))))
        header->open = at;
}

/* In `A() : b{1} {`, only the second brace opens the body. */
static bool opens_body(const Tokens *tokens, uint32_t at, const Header *header) {
    unsigned before = token_mark(tokens, at - 1);
    return !header->equals &&
           !(header->open && header->colon && (before == MARK_WORD || before == '>'));
}

static Header read_header(const Tokens *tokens, uint32_t first, uint32_t end) {
    Header header = {.first = first};
    uint32_t at = first;
    for (; at < end; at = token_after(tokens, at)) {
        unsigned mark = token_mark(tokens, at);
        if (mark == ';' || (mark == '{' && opens_body(tokens, at, &header)))
            break;
        if (mark == MARK_WORD && !header.equals)
            note_word(tokens, at, &header);
        else if (mark == '(')
            note_parenthesis(tokens, at, &header);
        else if (mark == '=' && !header.equals && !(header.is_operator && !header.open))
            header.equals = at;
        else if (mark == ':' && !header.colon && !header.equals)
            header.colon = at;
        else if (mark == '<' && !header.equals && !TOKEN_IS(tokens, at - 1, "operator"))
            at = token_angle_partner(tokens, at);
    }
    header.end = LESSER(at, end);
    return header;
}

static Declaration read_function(Scanner *scanner, const Header *header, Word scope,
                                 Definition *definition) {
    const Tokens *tokens = scanner->tokens;
    uint32_t name = token_angle_partner(tokens, header->open - 1);
    name -= name < header->open - 1;
    bool destructor = token_mark(tokens, name - 1) == '~';
    uint32_t before = name - 1 - destructor;
    if (header->is_operator)
        for (before = header->first;
             before < header->end && !TOKEN_IS(tokens, before + 1, "operator");)
            before++;
    if (token_mark(tokens, before) == MARK_SCOPE) {
        WrittenType owner = type_ending_at(scanner, before - 1);
        scope = owner.name.name;
        before = owner.first - 1;
    }
    Word word = word_at(scanner, name);
    Declaration function = {.scope = header->is_friend ? WORD_NONE : scope,
                            .word = header->is_operator ? WORD_OPERATOR
                                    : destructor        ? WORD_DESTRUCTOR
                                    : word == scope     ? WORD_CONSTRUCTOR
                                                        : word,
                            .declares = DECLARES_FUNCTION,
                            .is_virtual = header->is_virtual};
    if (scanner->has_classes && before + 1 > header->first)
        function.type = type_ending_at(scanner, before).name;
    function.parameters = count_arguments(tokens, header->open, &function.defaults);
    *definition = (Definition){.callable = {.word = function.word,
                                            .scope = function.scope,
                                            .parameters = function.parameters,
                                            .is_static = header->is_static && !scope},
                               .name = header->is_operator ? STR("") : token_text(tokens, name),
                               .first_line = token_line(tokens, header->first),
                               .brace_line = token_line(tokens, header->end)};
    return function;
}

static void scan_function(Scanner *scanner, const Header *header, Word scope) {
    const Tokens *tokens = scanner->tokens;
    bool has_body = token_mark(tokens, header->end) == '{';
    if (!has_body && !scanner->has_classes)
        return;
    Definition definition;
    Declaration function = read_function(scanner, header, scope, &definition);
    if (scanner->has_classes)
        declare(scanner, function);
    if (!has_body || scanner->records->lines.count == 0)
        return;
    VECTOR_PUSH(&scanner->definitions, definition);
    scanner->context = function.scope;
    scan_parameters(scanner, header->open);
    if (function.word == WORD_CONSTRUCTOR || function.word == WORD_DESTRUCTOR)
        add_mention(scanner, header->open, (Mention){.word = function.word});
    if (header->colon && scanner->has_classes)
        scan_initialisers(scanner, header->colon, header->end);
    scan_code(scanner, header->end + 1, token_partner(tokens, header->end));
}

static void scan_class(Scanner *scanner, const Header *header, int depth) {
    const Tokens *tokens = scanner->tokens;
    uint32_t last = (header->colon ? header->colon : header->end) - 1;
    last -= TOKEN_IS(tokens, last, "final");
    Word name = last < header->class_key ? WORD_NONE : type_ending_at(scanner, last).name.name;
    if (name == WORD_NONE || !scanner->has_classes)
        return;
    declare(scanner, (Declaration){.word = name, .declares = DECLARES_CLASS});
    for (uint32_t at = header->colon; header->colon && at < header->end;) {
        at = GREATER(token_angle_partner(tokens, at), at) + 1;
        if (at == header->end || token_mark(tokens, at) == ',')
            declare(scanner, (Declaration){.scope = name,
                                           .word = WORD_BASE,
                                           .type = type_ending_at(scanner, at - 1).name,
                                           .declares = DECLARES_BASE,
                                           .by_value = true});
    }
    scan_scope(scanner, header->end + 1, token_partner(tokens, header->end), name, depth + 1);
}

static void declare_variable(Scanner *scanner, const Header *header, Word scope) {
    const Tokens *tokens = scanner->tokens;
    uint32_t name = (header->equals ? header->equals : header->end) - 1;
    while (token_mark(tokens, name) == ']' && token_partner(tokens, name) < name)
        name = token_before(tokens, name);
    if (token_mark(tokens, name) != MARK_WORD || name <= header->first || header->is_friend ||
        header->class_key == name)
        return;
    WrittenType type =
        type_ending_at(scanner, header->is_alias && header->equals ? header->end - 1 : name - 1);
    if (type.name.name != WORD_NONE)
        declare(scanner,
                (Declaration){.scope = scope,
                              .word = word_at(scanner, name),
                              .type = type.name,
                              .declares = header->is_alias ? DECLARES_ALIAS : DECLARES_VARIABLE,
                              .by_value = !type.indirect && !header->is_static});
}

static void scan_table(Scanner *scanner, uint32_t first, uint32_t end, Word scope) {
    scanner->locals.count = 0;
    scanner->context = scope;
    scanner->table_end = end;
    scan_code(scanner, first, end);
}

static void scan_declaration(Scanner *scanner, const Header *header, Word scope, int depth) {
    const Tokens *tokens = scanner->tokens;
    bool has_body = token_mark(tokens, header->end) == '{';
    uint32_t body_end = token_partner(tokens, header->end);
    bool only_attributes = !header->open || (header->class_key && header->open < header->end &&
                                             is_in_capitals(token_text(tokens, header->open - 1)));
    if (has_body && header->opens_scope) {
        scan_scope(scanner, header->end + 1, body_end, WORD_NONE, depth + 1);
    } else if (has_body && header->class_key && only_attributes && !header->is_enum) {
        scan_class(scanner, header, depth);
    } else if (header->open && !header->is_alias && token_mark(tokens, header->open + 1) != '*') {
        scan_function(scanner, header, scope);
    } else if (has_body && !header->is_enum) { /* after old-style parameters, or `T t{...}` */
        scanner->locals.count = 0;
        scan_code(scanner, header->end + 1, body_end);
    } else if (!has_body) {
        if (scanner->has_classes)
            declare_variable(scanner, header, scope);
        if (header->equals && !header->is_alias)
            scan_table(scanner, header->equals + 1, header->end, scope);
    }
}

/* Past what comes between declarations: labels, template heads, and macros on their own lines. */
static uint32_t skip_preamble(Scanner *scanner, uint32_t at, Word scope) {
    const Tokens *tokens = scanner->tokens;
    unsigned next = token_mark(tokens, at + 1);
    if (token_mark(tokens, at) != MARK_WORD)
        return at;
    if (next == ':')
        return at + 2;
    if (next == '<' && TOKEN_IS(tokens, at, "template"))
        return token_angle_partner(tokens, at + 1) + 1;
    uint32_t after = token_after(tokens, at + 1);
    unsigned mark = token_mark(tokens, after);
    bool apart = token_line(tokens, after) != token_line(tokens, after - 1);
    if (next != '(' || !is_in_capitals(token_text(tokens, at)) || word_at(scanner, at) == scope ||
        !(mark == ';' || mark == MARK_NONE || mark == '}' || (mark == MARK_WORD && apart)))
        return at;
    scan_table(scanner, at, after, scope);
    return after;
}

static void scan_scope(Scanner *scanner, uint32_t first, uint32_t end, Word scope, int depth) {
    for (uint32_t at = first; at < end && depth < MAX_SCOPE_DEPTH;) {
        uint32_t start = skip_preamble(scanner, at, scope);
        if (start > at) {
            at = start;
            continue;
        }
        Header header = read_header(scanner->tokens, at, end);
        scan_declaration(scanner, &header, scope, depth);
        at = token_after(scanner->tokens, header.end);
    }
}

static void scan_macro(Scanner *scanner, uint32_t name, uint32_t end) {
    const Tokens *tokens = scanner->tokens;
    Str text = token_text(tokens, name);
    uint32_t body = name + 1;
    scanner->locals.count = 0;
    if (token_mark(tokens, body) == '(' && token_text(tokens, body).data == text.data + text.size)
        while (body < end && token_mark(tokens, body++) != ')')
            VECTOR_PUSH(&scanner->locals, (Local){word_at(scanner, body), 0});
    Declaration macro = {.word = word_at(scanner, name),
                         .declares = DECLARES_MACRO,
                         .first_mention = (uint32_t)scanner->target->count};
    /* On its own, so that the macro's name does not pass for a type before it. */
    Tokens alone = {tokens->text, {tokens->all.items + body, end - body, 0}};
    for (uint32_t at = 0; at < alone.all.count; at++)
        alone.all.items[at].partner = at;
    scanner->tokens = &alone;
    scanner->table_end = 0;
    scan_code(scanner, 0, end - body);
    scanner->tokens = tokens;
    macro.mention_count = (uint32_t)scanner->target->count - macro.first_mention;
    if (macro.mention_count > 0 || body > name + 1)
        declare(scanner, macro);
}

static void scan_directives(Scanner *scanner, const Tokens *tokens) {
    scanner->tokens = tokens;
    scanner->target = &scanner->outline->macro_mentions;
    scanner->context = WORD_NONE;
    for (uint32_t at = 0, end; at < tokens_count(tokens); at = end) {
        for (end = at + 1; end < tokens_count(tokens) && token_mark(tokens, end) != MARK_DIRECTIVE;)
            end++;
        Str name = token_text(tokens, at + 1);
        if (end > at + 1 && str_ends_with(token_text(tokens, at), STR("define"))) {
            scan_macro(scanner, at + 1, end);
        } else if (end > at + 1 && token_mark(tokens, at + 1) == MARK_STRING && name.size > 2) {
            buffer_add(&scanner->outline->includes, str_take(str_drop(name, 1), name.size - 2));
            buffer_add_byte(&scanner->outline->includes, '\n');
        }
    }
}

void outline_read(Outline *outline, const FileTokens *file, const Records *records) {
    LanguageId language = outline->language = file->language->id;
    Scanner scanner = {.outline = outline,
                       .tokens = &file->code,
                       .records = records,
                       .has_classes = language == LANGUAGE_CXX,
                       .has_declarations = language == LANGUAGE_CXX || language == LANGUAGE_C,
                       .target = &outline->mentions};
    if (scanner.has_declarations)
        scan_scope(&scanner, 0, tokens_count(&file->code), WORD_NONE, 0);
    else
        scan_code(&scanner, 0, tokens_count(&file->code));
    scan_directives(&scanner, &file->directives);
    list_callables(&scanner);
    VECTOR_FREE(&scanner.locals);
    VECTOR_FREE(&scanner.aliases);
    VECTOR_FREE(&scanner.definitions);
}

void outline_free(Outline *outline) {
    VECTOR_FREE(&outline->declarations);
    VECTOR_FREE(&outline->steps);
    VECTOR_FREE(&outline->mentions);
    VECTOR_FREE(&outline->macro_mentions);
    VECTOR_FREE(&outline->callables);
    buffer_free(&outline->includes);
}
