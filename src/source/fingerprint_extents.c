/* Finds the functions, prototypes and test cases of a file, in order. */
#include "source/fingerprint.h"

#include "base/number.h"

enum { MAX_SCOPE_DEPTH = 64 };

#define NO_TOKEN UINT32_MAX

#define CASE_MACROS                                                                                \
    " TEST TEST_F TEST_P TYPED_TEST TEST_CASE TEST_CASE_METHOD TEST_CASE_FIXTURE SCENARIO "        \
    "TEMPLATE_TEST_CASE TEST_CASE_TEMPLATE Test "
/* Their parentheses hold no parameters. */
#define SPECIFIERS                                                                                 \
    " __attribute__ __attribute __declspec alignas _Alignas decltype typeof __typeof__ noexcept "  \
    "throw requires asm __asm__ catch explicit "
#define HARMLESS_ATTRIBUTES                                                                        \
    " allow warn deny forbid expect cfg cold deprecated doc inline must_use track_caller "         \
    "should_panic test "

typedef struct {
    const Tokens *tokens;
    bool is_c;
    Extents *extents;
    Buffer *titles;
} Finder;

typedef struct {
    uint32_t first, end;
    uint64_t hash;
    unsigned depth;
    bool has_members; /* a class, a trait or the implementation of one */
} Scope;

static Scope inner_scope(const Tokens *tokens, Scope outer, uint32_t first, uint32_t open,
                         bool has_members) {
    for (uint32_t at = first; at < open; at++)
        outer.hash = outer.hash * 31 + str_hash(token_text(tokens, at));
    return (Scope){open + 1, token_partner(tokens, open), outer.hash + 1, outer.depth + 1,
                   has_members};
}

static uint32_t add_title(const Finder *finder, uint32_t first, uint32_t end) {
    size_t start = finder->titles->size;
    tokens_join(finder->titles, finder->tokens, first, end);
    buffer_add_byte(finder->titles, 0);
    return (uint32_t)start;
}

static void add_extent(const Finder *finder, Scope scope, Item item, uint32_t first, uint32_t body,
                       uint32_t last) {
    const Token *all = finder->tokens->all.items;
    item.head = scope.hash;
    item.line = all[first].line;
    item.body_line = all[body].line;
    item.last_line = all[last].line;
    /* With #if and #else around a brace, two items may claim the same text. */
    if (finder->extents->count == 0 || VECTOR_LAST(finder->extents).end <= all[first].offset)
        VECTOR_PUSH(finder->extents,
                    (Extent){item, all[first].offset, all[body].offset, all[last].offset + 1});
}

/* What a C or C++ declaration has before its semicolon or brace. */
typedef struct {
    uint32_t first, stop;
    uint32_t parameters, initialisers; /* the parenthesis and the colon, or NO_TOKEN */
    unsigned groups;                   /* of parentheses and square brackets */
    bool assigns, has_class, has_enum, has_namespace, is_operator, is_special, deduces;
} Head;

static void read_head_token(const Tokens *tokens, uint32_t at, Head *head) {
    unsigned mark = token_mark(tokens, at);
    if (mark == '(' && head->initialisers == NO_TOKEN &&
        !TOKEN_IS_AMONG(tokens, at - 1, SPECIFIERS))
        head->parameters = at;
    else if (mark == ':' && head->parameters != NO_TOKEN && !head->has_class)
        head->initialisers = LESSER(head->initialisers, at);
    head->groups += mark == '(' || mark == '[';
    head->is_operator |= TOKEN_IS(tokens, at, "operator");
    head->assigns |= mark == '=' && !head->is_operator;
    head->has_class |= TOKEN_IS_AMONG(tokens, at, " class struct union ");
    head->has_enum |= TOKEN_IS(tokens, at, "enum");
    head->has_namespace |= TOKEN_IS(tokens, at, "namespace");
    /* A file that is included into a function holds statements. */
    head->is_special |=
        (mark == ':' && head->parameters == NO_TOKEN) ||
        TOKEN_IS_AMONG(tokens, at,
                       " typedef using friend try concept if else for while do switch ");
    head->deduces = (head->deduces && mark != MARK_ARROW) || TOKEN_IS(tokens, at, "auto") ||
                    (TOKEN_IS(tokens, at, "decltype") && TOKEN_IS(tokens, at + 2, "auto"));
}

static Head read_head(const Tokens *tokens, uint32_t first, uint32_t end) {
    Head head = {first, first, NO_TOKEN, NO_TOKEN, .groups = 0};
    for (; head.stop < end; head.stop = token_after(tokens, head.stop)) {
        unsigned mark = token_mark(tokens, head.stop), before = token_mark(tokens, head.stop - 1);
        bool initialises = head.assigns || (head.initialisers != NO_TOKEN &&
                                            (before == MARK_WORD || before == '>'));
        if (mark == ';' || (mark == '{' && !initialises))
            break;
        if (mark == '<' && !head.is_operator)
            head.stop = token_angle_partner(tokens, head.stop);
        else
            read_head_token(tokens, head.stop, &head);
    }
    return head;
}

static Item describe_head(const Finder *finder, Scope scope, const Head *head) {
    const Tokens *tokens = finder->tokens;
    uint32_t name = head->parameters - 1;
    Str text = token_text(tokens, name);
    bool named = token_mark(tokens, name) == MARK_WORD && !head->is_operator;
    bool typed = name > head->first, capitals = named;
    for (size_t i = 0; i < text.size; i++)
        capitals &= text.data[i] < 'a' || text.data[i] > 'z';
    unsigned before = token_mark(tokens, name - 1);
    Item item = {.kind = ITEM_FUNCTION,
                 .name = named ? word_hash(text) : 0,
                 .head_traits = head->deduces && !finder->is_c ? TRAIT_COMPILE_TIME : 0,
                 .is_unsure =
                     !named || capitals || head->groups > 1 || (!typed && !scope.has_members)};
    item.is_plain = !item.is_unsure && !scope.has_members && before != MARK_SCOPE &&
                    before != '~' && text.data[0] != '_';
    if (!typed && !scope.has_members && TOKEN_IS_AMONG(tokens, name, CASE_MACROS)) {
        item.kind = ITEM_CASE;
        item.name = 0;
        /* One that does not run would leave nobody to count what registers the others. */
        item.is_plain = !str_starts_with(token_text(tokens, name + 2), STR("DISABLED_")) &&
                        !str_starts_with(token_text(tokens, name + 4), STR("DISABLED_"));
    }
    item.title =
        add_title(finder, name - (!named && typed),
                  capitals || item.kind == ITEM_CASE ? token_after(tokens, name + 1) : name + 1);
    return item;
}

static bool is_function_head(const Tokens *tokens, const Head *head) {
    if (head->parameters == NO_TOKEN || head->is_special || head->has_namespace || head->assigns)
        return false;
    /* `struct point *origin(void) {`, but not `struct API(x) point {`. */
    uint32_t after = token_after(tokens, head->parameters);
    return !(head->has_class || head->has_enum) ||
           (!TOKEN_IS_AMONG(tokens, head->parameters - 2, " class struct union enum ") &&
            (after == head->stop || TOKEN_IS_AMONG(tokens, after, " const noexcept override ")));
}

static bool is_access_label(const Tokens *tokens, uint32_t at) {
    return token_mark(tokens, at + 1) == ':' &&
           TOKEN_IS_AMONG(tokens, at, " public protected private slots ");
}

static void find_in_c(const Finder *finder, Scope scope) {
    const Tokens *tokens = finder->tokens;
    Head old_style = {.parameters = NO_TOKEN}; /* int f(a) int a; { */
    for (uint32_t at = scope.first; at < scope.end && scope.depth < MAX_SCOPE_DEPTH;) {
        at += is_access_label(tokens, at) ? 2 : 0;
        Head head = read_head(tokens, at, scope.end);
        uint32_t stop = head.stop, close = token_partner(tokens, stop);
        bool opens = stop < scope.end && close > stop;
        at = opens ? close + 1 : stop + 1;
        if (opens && stop == head.first && finder->is_c)
            head = old_style;
        bool is_function = stop < scope.end && is_function_head(tokens, &head);
        Item item = is_function ? describe_head(finder, scope, &head) : (Item){0};
        if (opens && is_function &&
            !(item.is_unsure && token_mark(tokens, at) == ';' && item.kind != ITEM_CASE)) {
            add_extent(finder, scope, item, head.first, LESSER(head.initialisers, stop), close);
        } else if (opens && !is_function && !head.has_enum &&
                   (head.has_class || head.has_namespace ||
                    token_mark(tokens, stop - 1) == MARK_STRING)) {
            find_in_c(finder, inner_scope(tokens, scope, head.first, stop, head.has_class));
        } else if (!opens && item.is_plain && item.kind == ITEM_FUNCTION &&
                   token_after(tokens, head.parameters) == stop) {
            /* In C++, `Logger logger(stderr);` reads the same. A definition of the name tells. */
            item.kind = ITEM_PROTOTYPE;
            add_extent(finder, scope, item, head.first, stop, stop);
        }
        if (opens || head.parameters != NO_TOKEN)
            old_style = head;
        if (opens || token_mark(tokens, token_after(tokens, head.parameters)) == ';')
            old_style.parameters = NO_TOKEN;
        else
            old_style.stop = token_after(tokens, old_style.parameters);
    }
}

/* Returns the token after them. Any but the harmless may be a macro that rewrites the function. */
static uint32_t read_attributes(const Tokens *tokens, uint32_t at, Item *item) {
    for (; token_mark(tokens, at) == '#' && token_mark(tokens, at + 1) == '[';
         at = token_after(tokens, at + 1)) {
        uint32_t word = at + 2 + (token_mark(tokens, at + 3) == MARK_SCOPE ? 2 : 0);
        if (TOKEN_IS(tokens, word, "test"))
            item->kind = ITEM_CASE;
        else if (TOKEN_IS(tokens, word, "ignore"))
            item->is_plain = false;
        else if (!TOKEN_IS_AMONG(tokens, word, HARMLESS_ATTRIBUTES) &&
                 !TOKEN_IS(tokens, at + 2, "rustfmt"))
            item->head_traits |= TRAIT_FAR_REACHING;
    }
    return at;
}

static uint32_t skip_qualifiers(const Tokens *tokens, uint32_t at, Item *item) {
    for (; TOKEN_IS_AMONG(tokens, at, " pub const async unsafe extern default ") ||
           token_mark(tokens, at) == '(' || token_mark(tokens, at) == MARK_STRING;
         at = token_after(tokens, at))
        item->head_traits |= TOKEN_IS(tokens, at, "const") ? TRAIT_COMPILE_TIME : 0;
    return at;
}

static void find_in_rust(const Finder *finder, Scope scope) {
    const Tokens *tokens = finder->tokens;
    for (uint32_t at = scope.first; at < scope.end && scope.depth < MAX_SCOPE_DEPTH;) {
        if (token_mark(tokens, at) == '#' && token_mark(tokens, at + 1) == '!') {
            at = token_after(tokens, at + 2);
            continue;
        }
        Item item = {.kind = ITEM_FUNCTION, .is_plain = !scope.has_members};
        uint32_t first = at, stop;
        uint32_t keyword = skip_qualifiers(tokens, read_attributes(tokens, at, &item), &item);
        bool for_trait = TOKEN_IS(tokens, keyword, "trait");
        for (stop = keyword;
             stop < scope.end && token_mark(tokens, stop) != ';' && token_mark(tokens, stop) != '{';
             stop = token_after(tokens, token_mark(tokens, stop) == '<'
                                            ? token_angle_partner(tokens, stop)
                                            : stop))
            for_trait |= TOKEN_IS(tokens, stop, "for");
        at = token_after(tokens, stop);
        if (stop >= scope.end || at == stop + 1)
            continue;
        if (TOKEN_IS(tokens, keyword, "fn")) {
            item.name = word_hash(token_text(tokens, keyword + 1));
            item.title = add_title(finder, keyword + 1, keyword + 2);
            add_extent(finder, scope, item, first, stop, at - 1);
        } else if (TOKEN_IS(tokens, keyword, "macro_rules")) {
            Item macro = {.kind = ITEM_MACRO, .name = word_hash(token_text(tokens, keyword + 2))};
            add_extent(finder, scope, macro, first, stop, at - 1);
        } else if (TOKEN_IS_AMONG(tokens, keyword, " mod impl trait ") &&
                   !(item.head_traits & TRAIT_FAR_REACHING)) {
            find_in_rust(finder, inner_scope(tokens, scope, first, stop, for_trait));
        }
    }
}

void find_extents(const FileTokens *file, Extents *extents, Buffer *titles) {
    Finder finder = {&file->code, file->language->id == LANGUAGE_C, extents, titles};
    buffer_add_byte(titles, 0);
    Scope whole = {.end = tokens_count(&file->code)};
    (file->language->id == LANGUAGE_RUST ? find_in_rust : find_in_c)(&finder, whole);
}
