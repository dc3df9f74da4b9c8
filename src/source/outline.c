/* Walks the declarations of C and C++. Other languages are read as one stretch of code. */
#include "source/scanner.h"

enum { MAX_SCOPE_DEPTH = 64 };

/* One declaration's landmarks outside brackets. Each is 0 if there is none. */
typedef struct {
    uint32_t first, end; /* `end` is at its semicolon or its body */
    uint32_t open;       /* the parenthesis of a function's parameters */
    uint32_t equals, colon;
    uint32_t class_key; /* 1 + the index of `class`, `struct` or `union` */
    bool is_static, is_virtual, is_alias, is_operator, is_enum, is_friend, is_extern, opens_scope;
} Header;

void scanner_declare(Scanner *scanner, Declaration declaration) {
    VECTOR_PUSH(&scanner->outline->declarations, declaration);
}

static bool is_attribute(const Tokens *tokens, uint32_t at) {
    return str_starts_with(token_text(tokens, at), STR("__attr")) ||
           TOKEN_IS_AMONG(tokens, at, " decltype alignas __declspec noexcept throw requires ");
}

static void note_word(const Tokens *tokens, uint32_t at, Header *header) {
    if (!TOKEN_IS_AMONG(tokens, at,
                        " static virtual override final typedef using operator enum friend "
                        "namespace class struct union extern "))
        return;
    header->is_static |= TOKEN_IS(tokens, at, "static");
    header->is_extern |= TOKEN_IS(tokens, at, "extern");
    header->is_virtual |= TOKEN_IS_AMONG(tokens, at, " virtual override final ");
    header->is_alias |= TOKEN_IS_AMONG(tokens, at, " typedef using ");
    header->is_operator |= TOKEN_IS(tokens, at, "operator");
    header->is_enum |= TOKEN_IS(tokens, at, "enum");
    header->is_friend |= TOKEN_IS(tokens, at, "friend");
    header->opens_scope |=
        TOKEN_IS(tokens, at, "namespace") ||
        (token_mark(tokens, at + 1) == MARK_STRING && token_mark(tokens, at + 2) == '{');
    if (!header->class_key && TOKEN_IS_AMONG(tokens, at, " class struct union "))
        header->class_key = at + 1;
}

/* A name in capitals is taken for a macro, unless nothing better follows. */
static void note_parenthesis(const Tokens *tokens, uint32_t at, Header *header) {
    if (header->equals || header->colon || at == header->first || is_attribute(tokens, at - 1))
        return;
    if (!header->open ||
        (token_is_in_capitals(tokens, header->open - 1) &&
         token_mark(tokens, at - 1) == MARK_WORD && !token_is_in_capitals(tokens, at - 1)))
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
    withhold_name(scanner, name);
    Declaration function = {.scope = header->is_friend ? WORD_NONE : scope,
                            .word = header->is_operator ? WORD_OPERATOR
                                    : destructor        ? WORD_DESTRUCTOR
                                    : word == scope     ? WORD_CONSTRUCTOR
                                                        : word,
                            .line = token_line(tokens, name),
                            .declares = DECLARES_FUNCTION,
                            .visibility =
                                (header->is_friend ? VISIBLE_TO_ALL : scanner->visibility) & 3U,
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

/* Of `{ return x; }` or `{ return this->x; }`, the x. */
static Word returned_by(const Scanner *scanner, uint32_t body) {
    const Tokens *tokens = scanner->tokens;
    uint32_t at = body + 2 + 2 * TOKEN_IS(tokens, body + 2, "this");
    return token_partner(tokens, body) == at + 2 && TOKEN_IS(tokens, body + 1, "return") &&
                   token_mark(tokens, at) == MARK_WORD
               ? word_at(scanner, at)
               : WORD_NONE;
}

static bool has_counts(const Scanner *scanner, uint32_t first, uint32_t last) {
    const LineCounts *lines = &scanner->records->lines;
    size_t at = lines_from(lines, token_line(scanner->tokens, first));
    return at < lines->count && lines->items[at].line <= token_line(scanner->tokens, last);
}

static void scan_function(Scanner *scanner, const Header *header, Word scope) {
    const Tokens *tokens = scanner->tokens;
    bool has_body = token_mark(tokens, header->end) == '{';
    Definition definition;
    Declaration function = read_function(scanner, header, scope, &definition);
    function.returned = returned_by(scanner, header->end);
    if (scanner->has_classes)
        scanner_declare(scanner, function);
    uint32_t last_line = token_line(tokens, token_partner(tokens, header->end));
    if (!has_body || (scanner->around_line && (scanner->around_line < definition.first_line ||
                                               scanner->around_line > last_line)))
        return;
    scanner->wants_all = scanner->around_line != 0;
    scanner->unmeasured = !has_counts(scanner, header->first, token_partner(tokens, header->end));
    VECTOR_PUSH(&scanner->definitions, definition);
    scanner->context = function.scope;
    scan_parameters(scanner, header->open);
    if (function.word == WORD_CONSTRUCTOR || function.word == WORD_DESTRUCTOR)
        add_mention(scanner, header->open, function.word, 0, (Manner){0});
    if (header->colon && scanner->has_classes)
        scan_initialisers(scanner, header->colon, header->end);
    scan_code(scanner, header->end + 1, token_partner(tokens, header->end));
    scanner->unmeasured = scanner->wants_all = false;
}

/* The name of the declarator that starts here; `next` is past the declarator. */
static uint32_t declarator_name(const Tokens *tokens, uint32_t at, uint32_t end, uint32_t *next) {
    uint32_t name = end;
    bool settled = false;
    for (; at < end && token_mark(tokens, at) != ',' && token_mark(tokens, at) != ';';
         at = token_after(tokens, at)) {
        unsigned mark = token_mark(tokens, at);
        settled |= mark == '=' || mark == ':' || mark == '{';
        if (mark == MARK_WORD && !settled && !is_attribute(tokens, at))
            name = at;
        else if (mark == '(' && !settled && token_mark(tokens, at + 1) == '*')
            name = at + 2;
        else if (mark == '<')
            at = token_angle_partner(tokens, at);
    }
    *next = at;
    return name;
}

/* `given` is the type if the declarators follow the body of a class. */
static void declare_variables(Scanner *scanner, const Header *header, uint32_t at, uint32_t end,
                              Word scope, const TypeName *given) {
    const Tokens *tokens = scanner->tokens;
    TypeName type = given ? *given : (TypeName){0};
    for (uint32_t next = at; at < end && token_mark(tokens, next) != ';'; at = next + 1) {
        uint32_t name = declarator_name(tokens, at, end, &next);
        if (name >= end || name == header->first || header->is_friend || header->class_key == name)
            return;
        bool is_pointer =
            token_mark(tokens, name - 2) == '(' && token_mark(tokens, name - 1) == '*';
        WrittenType written = type_ending_at(
            scanner, header->is_alias && header->equals ? end - 1 : name - 1 - 2 * is_pointer);
        type = type.name ? type : written.name;
        if (type.name == WORD_NONE)
            return;
        scanner_declare(
            scanner,
            (Declaration){.scope = scope,
                          .word = word_at(scanner, name),
                          .type = type,
                          .line = token_line(tokens, name),
                          .declares = header->is_alias ? DECLARES_ALIAS : DECLARES_VARIABLE,
                          .is_static =
                              !scope && (header->is_static || scanner->in_unnamed_namespace),
                          .by_value = !written.indirect && !is_pointer && !header->is_static});
        bool initialised =
            token_mark(tokens, name + 1) == '=' || token_mark(tokens, name + 1) == '{';
        if (!header->is_alias && (initialised || (!scope && !header->is_extern)))
            add_initialiser(scanner, name, scope);
    }
}

static void declare_base(Scanner *scanner, Word class, TypeName base) {
    scanner_declare(scanner, (Declaration){.scope = class,
                                           .word = WORD_BASE,
                                           .type = base,
                                           .declares = DECLARES_BASE,
                                           .by_value = true});
}

/* A class without a name goes by what it is the type of, and else lends its members to its scope.
 */
static void scan_class(Scanner *scanner, const Header *header, Word scope, int depth) {
    const Tokens *tokens = scanner->tokens;
    uint32_t last = (header->colon ? header->colon : header->end) - 1;
    uint32_t close = token_partner(tokens, header->end), count = tokens_count(tokens), next;
    last -= TOKEN_IS(tokens, last, "final");
    Word name = last < header->class_key ? WORD_NONE : type_ending_at(scanner, last).name.name;
    uint32_t declarator = declarator_name(tokens, close + 1, count, &next);
    if (name == WORD_NONE && declarator < count)
        name = header->is_alias ? word_at(scanner, declarator)
                                : word_at(scanner, declarator) * 3 + scope;
    if (name != WORD_NONE)
        scanner_declare(scanner, (Declaration){.word = name, .declares = DECLARES_CLASS});
    for (uint32_t at = header->colon; header->colon && at < header->end;) {
        at = GREATER(token_angle_partner(tokens, at), at) + 1;
        if (at == header->end || token_mark(tokens, at) == ',')
            declare_base(scanner, name, type_ending_at(scanner, at - 1).name);
    }
    Visibility outer = scanner->visibility;
    /* A macro at the start, such as Q_OBJECT, may hold a label. */
    scanner->visibility = TOKEN_IS(tokens, header->class_key - 1, "class") &&
                                  !token_is_in_capitals(tokens, header->end + 1)
                              ? VISIBLE_PRIVATE
                              : VISIBLE_TO_ALL;
    scan_scope(scanner, header->end + 1, close, name ? name : scope, depth + 1);
    scanner->visibility = outer;
    declare_variables(scanner, header, close + 1, count, scope, &(TypeName){.name = name});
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
                                             token_is_in_capitals(tokens, header->open - 1));
    if (has_body && header->opens_scope) {
        bool was_unnamed = scanner->in_unnamed_namespace;
        scanner->in_unnamed_namespace |= TOKEN_IS(tokens, header->end - 1, "namespace");
        scan_scope(scanner, header->end + 1, body_end, WORD_NONE, depth + 1);
        scanner->in_unnamed_namespace = was_unnamed;
    } else if (has_body && header->class_key && only_attributes && !header->is_enum) {
        scan_class(scanner, header, scope, depth);
    } else if (header->open && !has_body &&
               str_contains(token_text(tokens, header->open - 1), STR("GUARDED"))) {
        declare_variables(scanner, header, header->first, header->open - 1, scope, NULL);
    } else if (header->open && !header->is_alias && token_mark(tokens, header->open + 1) != '*') {
        scan_function(scanner, header, scope);
    } else if (has_body && !header->is_enum) { /* after old-style parameters, or `T t{...}` */
        if (token_mark(tokens, body_end + 1) == ';')
            declare_variables(scanner, header, header->first, body_end + 1, scope, NULL);
        scanner->locals.count = 0;
        scan_code(scanner, header->end + 1, body_end);
    } else if (!has_body) {
        declare_variables(scanner, header, header->first, header->end, scope, NULL);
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
    if (next == ':') {
        scanner->visibility = TOKEN_IS(tokens, at, "private")     ? VISIBLE_PRIVATE
                              : TOKEN_IS(tokens, at, "protected") ? VISIBLE_PROTECTED
                                                                  : VISIBLE_TO_ALL;
        return at + 2;
    }
    /* C shares members between structs by a macro, which then serves as their base. */
    if (scope && (next == MARK_WORD || next == '}' || next == MARK_NONE) &&
        token_line(tokens, at + 1) != token_line(tokens, at) && token_is_in_capitals(tokens, at)) {
        declare_base(scanner, scope, (TypeName){.name = word_at(scanner, at)});
        return at + 1;
    }
    if (next == '<' && TOKEN_IS(tokens, at, "template"))
        return token_angle_partner(tokens, at + 1) + 1;
    uint32_t after = token_after(tokens, at + 1);
    unsigned mark = token_mark(tokens, after);
    bool apart = token_line(tokens, after) != token_line(tokens, after - 1);
    if (next != '(' || !token_is_in_capitals(tokens, at) || word_at(scanner, at) == scope ||
        !(mark == ';' || mark == MARK_NONE || mark == '}' || (mark == MARK_WORD && apart)))
        return at;
    scan_table(scanner, at, after, scope);
    return after;
}

/* Past the declarations that end above the line. A brace may also close a member's initialiser. */
static uint32_t skip_to_line(const Tokens *tokens, uint32_t first, uint32_t end, uint32_t line) {
    for (uint32_t at = first; at < end && token_line(tokens, at) < line;) {
        unsigned mark = token_mark(tokens, at);
        at = token_after(tokens, at);
        bool ends = mark == ';' || (mark == '{' && token_mark(tokens, at) == MARK_WORD);
        first = ends && token_line(tokens, at - 1) < line ? at : first;
    }
    return first;
}

void scan_scope(Scanner *scanner, uint32_t first, uint32_t end, Word scope, int depth) {
    uint32_t last_line = scanner->around_line ? scanner->around_line : UINT32_MAX;
    first = skip_to_line(scanner->tokens, first, end, scanner->around_line);
    for (uint32_t at = first;
         at < end && depth < MAX_SCOPE_DEPTH && token_line(scanner->tokens, at) <= last_line;) {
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

void outline_read(Outline *outline, const FileTokens *file, OutlineRequest request) {
    LanguageId language = outline->language = file->language->id;
    Scanner scanner = {.outline = outline,
                       .code = &file->code,
                       .tokens = &file->code,
                       .records = request.records,
                       .wanted = request.wanted,
                       .around_line = request.around_line,
                       .wants_all = request.around_line && language > LANGUAGE_CXX,
                       .assignments = request.assignments,
                       .has_classes = language == LANGUAGE_CXX,
                       .has_declarations = language == LANGUAGE_CXX || language == LANGUAGE_C,
                       .target = &outline->mentions};
    if (request.around_line == 0)
        hints_find(&scanner.hints, &file->code,
                   (HintRequest){language, request.assignments, false});
    if (scanner.has_declarations)
        scan_scope(&scanner, 0, tokens_count(&file->code), WORD_NONE, 0);
    else
        scan_code(&scanner, 0, tokens_count(&file->code));
    if (request.around_line == 0) {
        list_names(&scanner, &file->code);
        hints_find(&scanner.hints, &file->directives,
                   (HintRequest){language, request.assignments, true});
        list_names(&scanner, &file->directives);
        scan_directives(&scanner, &file->directives);
        list_callables(&scanner);
    }
    VECTOR_SHRINK(&outline->mentions);
    VECTOR_SHRINK(&outline->macro_mentions);
    VECTOR_SHRINK(&outline->declarations);
    VECTOR_SHRINK(&outline->named);
    VECTOR_SHRINK(&outline->assignments);
    VECTOR_SHRINK(&outline->steps);
    VECTOR_FREE(&scanner.hints);
    VECTOR_FREE(&scanner.locals);
    VECTOR_FREE(&scanner.aliases);
    VECTOR_FREE(&scanner.definitions);
}

void outline_drop_mentions(Outline *outline) {
    VECTOR_FREE(&outline->mentions);
    VECTOR_FREE(&outline->macro_mentions);
    VECTOR_FREE(&outline->named);
    VECTOR_FREE(&outline->pasted);
}

void outline_free(Outline *outline) {
    outline_drop_mentions(outline);
    VECTOR_FREE(&outline->references);
    VECTOR_FREE(&outline->assignments);
    VECTOR_FREE(&outline->declarations);
    VECTOR_FREE(&outline->steps);
    VECTOR_FREE(&outline->callables);
    buffer_free(&outline->includes);
}
