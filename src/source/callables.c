/* Names the functions of the coverage as their callers would. The definition in the source says
 * most, and spares the demangler; a function that a macro defines has only its symbol. */
#include "model/symbol.h"
#include "model/symbol_parts.h"
#include "source/scanner.h"

enum { MAX_NAMED_ON_LINE = 8 };

static bool is_anonymous(Str name) {
    return str_contains(name, STR("lambda")) || str_contains(name, STR("$_")) ||
           str_contains(name, STR("{closure")) || str_starts_with(name, STR("(anonymous_"));
}

/* `Queue` of Rust's "<a::Queue<T> as Trait>::" and "a::<impl Trait for Queue>::" too. */
static Str scope_word(Str scope) {
    str_strip_suffix(&scope, STR("::"));
    Str last = symbol_without_scopes(scope);
    if (!str_strip_prefix(&last, STR("<")) || !str_strip_suffix(&last, STR(">")))
        return symbol_own_word(scope);
    size_t type =
        str_starts_with(last, STR("impl ")) ? str_find(last, STR(" for ")) : STR_NOT_FOUND;
    return symbol_own_word(type != STR_NOT_FOUND ? str_drop(last, type)
                                                 : str_take(last, str_find(last, STR(" as "))));
}

/* Of "a::B<c>::f", "pkg/B.f(I)V", "file.c:f" and the like. */
static Callable callable_of_symbol(Str symbol, LanguageId language, Buffer *scratch) {
    scratch->size = 0;
    bool mangled = symbol_demangle(scratch, symbol, SYMBOL_BRIEF, NULL);
    Str name = buffer_str(scratch), scope = {0}, own;
    if (mangled) {
        own = symbol_without_scopes(name);
        if (own.size + 2 < name.size && own.data[0] == '<') { /* Rust's "f::<T>" */
            name.size -= own.size + 2;
            own = symbol_without_scopes(name);
        }
        scope = str_take(name, name.size - own.size);
    } else {
        own =
            name.size > 0 && name.data[0] != '(' ? str_take(name, str_find_byte(name, '(')) : name;
        if (!str_cut_last(own, ':', &scope, &own) && !str_cut_last(own, ';', &scope, &own))
            str_cut_last(own, '.', &scope, &own);
        else
            scope = STR("");
    }
    bool is_operator =
        str_starts_with(own, STR("operator")) && str_equal(symbol_own_word(own), STR("operator"));
    Callable callable = {.word = str_hash(symbol_own_word(own)),
                         .scope = scope.size > 0 ? str_hash(scope_word(scope)) : WORD_NONE,
                         .parameters = ARGUMENTS_UNKNOWN};
    if (is_operator ? is_anonymous(symbol_without_scopes(str_take(scope, scope.size - 2)))
                    : symbol_own_word(own).size == 0 || (!mangled && own.data[0] == '('))
        callable.word = WORD_LAMBDA;
    else if (is_operator)
        callable.word = WORD_OPERATOR;
    else if (own.data[0] == '~')
        callable.word = WORD_DESTRUCTOR;
    else if (callable.word == callable.scope && language != LANGUAGE_RUST)
        callable.word = WORD_CONSTRUCTOR;
    /* Rust calls a trait's functions for operators, loops and formats. */
    callable.implicit = str_contains(scope, STR(" as ")) || str_contains(scope, STR(" for ")) ||
                        is_in_capitals(own);
    return callable;
}

/* `next` is the first definition that may still fit, as functions come in order. */
static const Definition *definition_at(const Scanner *scanner, size_t *next, uint32_t line) {
    const Definition *all = scanner->definitions.items;
    while (*next < scanner->definitions.count && all[*next].brace_line < line)
        ++*next;
    return *next < scanner->definitions.count && all[*next].first_line <= line ? &all[*next] : NULL;
}

static void add_distinct(Outline *outline, size_t first, Callable callable) {
    for (size_t i = first; i < outline->callables.count; i++) {
        Callable *known = &outline->callables.items[i];
        if (known->word == callable.word && known->scope == callable.scope) {
            known->called |= callable.called;
            return;
        }
    }
    VECTOR_PUSH(&outline->callables, callable);
}

static void add_by_symbols(Scanner *scanner, const FunctionCount *functions, size_t count,
                           const Definition *definition, Buffer *scratch) {
    size_t first = scanner->outline->callables.count;
    for (size_t i = 0; i < LESSER(count, MAX_NAMED_ON_LINE); i++) {
        Callable callable =
            callable_of_symbol(name_str(functions[i].symbol), scanner->outline->language, scratch);
        callable.line = functions[i].line;
        callable.called = functions[i].hits > 0;
        callable.by_macro = scanner->has_declarations;
        if (definition && callable.word != WORD_LAMBDA && !is_in_capitals(definition->name)) {
            callable.alias = definition->callable.word;
            callable.is_static = definition->callable.is_static;
        }
        add_distinct(scanner->outline, first, callable);
    }
}

static bool is_defined_by(const Definition *definition, Str symbol) {
    if (!str_contains(symbol, STR("_Z")))
        return str_equal(symbol, definition->name);
    return !str_contains(symbol, STR("_ZZ")) && str_contains(symbol, definition->name);
}

void list_callables(Scanner *scanner) {
    const FunctionCounts *all = &scanner->records->functions;
    Buffer scratch = {0};
    size_t next = 0;
    for (size_t first = functions_from(all, 1), end; first < all->count; first = end) {
        const FunctionCount *function = &all->items[first];
        bool called = false;
        for (end = first; end < all->count && all->items[end].line == function->line; end++)
            called |= all->items[end].hits > 0;
        const Definition *definition = definition_at(scanner, &next, function->line);
        if (!definition || !is_defined_by(definition, name_str(function->symbol))) {
            add_by_symbols(scanner, function, end - first, definition, &scratch);
            continue;
        }
        Callable callable = definition->callable;
        callable.implicit = is_in_capitals(definition->name);
        callable.line = function->line;
        callable.called = called;
        VECTOR_PUSH(&scanner->outline->callables, callable);
    }
    buffer_free(&scratch);
}

size_t callables_from(const Outline *outline, uint32_t line) {
    return FIRST_FROM(Callable, &outline->callables, line);
}
