/* The tokens leave out directives and rows of numbers, so they only say where the items lie. The
 * hashes come from the lexer's spans, which lose nothing. */
#include "source/fingerprint.h"

#include "base/map.h"
#include "base/path.h"
#include "source/lexer.h"

#define CHAIN_FACTOR UINT64_C(0x9e3779b97f4a7c15)

typedef struct {
    Items *items;
    WordHashes *words;
    const Extent *next, *end, *inside;
    const char *text;
    bool is_rust;
    Item item; /* at hand */
    bool has_spans, in_body, in_attributes;
    Map seen; /* the words of its head or its body */
    Span previous;
    int parentheses, conditionals;
    enum { OUTSIDE, IN_CONDITIONAL, IN_INCLUDE, IN_DEFINE, IN_OTHER } directive;
    unsigned directive_spans;
    bool misread; /* code may have passed for a comment, or #line renumbers the lines */
} Hasher;

static const struct {
    WordList words;
    uint8_t trait;
    bool as_attribute;
} trait_words[] = {
    {WORD_LIST(" constexpr consteval "), TRAIT_COMPILE_TIME, false},
    {WORD_LIST(" destructor naked no_profile_instrument_function ifunc "), TRAIT_UNCOUNTED, true},
    {WORD_LIST(" always_inline "), TRAIT_ALWAYS_INLINE, true},
    {WORD_LIST(" constructor destructor section weak alias ifunc "), TRAIT_FAR_REACHING, true},
    {WORD_LIST(" no_mangle export_name macro_export link_section "), TRAIT_FAR_REACHING, false},
    {WORD_LIST(" fork vfork forkpty _exit _Exit quick_exit execl execlp execle execv execvp execve "
               "execvpe "
               "fexecve popen posix_spawn posix_spawnp EXPECT_EXIT ASSERT_EXIT "),
     TRAIT_STARTS_PROCESS, false},
    {WORD_LIST(" exit err errx verr verrx pthread_exit longjmp _longjmp siglongjmp throw catch "),
     TRAIT_UNWINDS, false},
    {WORD_LIST(" stringify G_STRINGIFY __STRING BOOST_PP_STRINGIZE "), TRAIT_QUOTES_ARGUMENT,
     false},
};

static unsigned traits_of(const Hasher *hasher, Str word) {
    Str bare = word;
    if (str_strip_suffix(&bare, STR("__")))
        str_strip_prefix(&bare, STR("__"));
    unsigned traits = 0;
    for (size_t i = 0; i < COUNT_OF(trait_words); i++)
        if ((hasher->in_attributes || !trait_words[i].as_attribute) &&
            is_in_list(bare, trait_words[i].words))
            traits |= trait_words[i].trait;
    if (hasher->is_rust)
        return traits | (hasher->in_body && IS_AMONG(word, " impl ") ? TRAIT_FAR_REACHING : 0) |
               (IS_AMONG(word, " Command ") ? TRAIT_STARTS_PROCESS : 0);
    return traits | (str_contains(word, STR("CONSTEXPR")) ? TRAIT_COMPILE_TIME : 0) |
           (str_contains(word, STR("THROW")) ? TRAIT_UNWINDS : 0) |
           (str_contains(word, STR("_DEATH")) ? TRAIT_STARTS_PROCESS : 0);
}

static void add_traits(Hasher *hasher, unsigned traits) {
    *(hasher->in_body ? &hasher->item.body_traits : &hasher->item.head_traits) |= (uint8_t)traits;
}

/* Whether it is new to this part of the item. */
static bool add_word(Hasher *hasher, uint32_t word) {
    size_t count = hasher->seen.count;
    if (map_index(&hasher->seen, word, count) != count)
        return false;
    VECTOR_PUSH(hasher->words, word);
    hasher->item.word_count++;
    hasher->item.head_words += !hasher->in_body;
    return true;
}

static void start_item(Hasher *hasher, Item item) {
    if (hasher->conditionals != 0) /* the end of an #if would move with the body */
        hasher->item.body_traits |= TRAIT_FAR_REACHING;
    if (hasher->has_spans)
        VECTOR_PUSH(hasher->items, hasher->item);
    item.first_word = (uint32_t)hasher->words->count;
    item.head = item.kind <= ITEM_MACRO ? 0 : item.head;
    item.body = 1;
    hasher->item = item;
    hasher->has_spans = hasher->in_body = hasher->in_attributes = false;
    hasher->conditionals = hasher->parentheses = 0;
    map_free(&hasher->seen);
}

static void add_hash(Hasher *hasher, uint64_t hash) {
    Item *item = &hasher->item;
    hasher->has_spans = true;
    if (item->kind <= ITEM_MACRO)
        item->body *= CHAIN_FACTOR;
    /* Other directives reach past the body that holds them. */
    bool to_body =
        item->kind > ITEM_MACRO && hasher->in_body && hasher->directive <= IN_CONDITIONAL;
    uint64_t *sum = to_body ? &item->body : &item->head;
    *sum = *sum * CHAIN_FACTOR + hash;
}

/* Whether a space between the two would make other tokens of them: `- -`, `L "`, `#define F (`. */
static bool may_join(const Hasher *hasher, Span span) {
    Span before = hasher->previous;
    if (hasher->directive == IN_DEFINE && hasher->directive_spans == 2)
        return span.text.data[0] == '(';
    if (before.kind == SPAN_MARK && span.kind == SPAN_MARK)
        return before.text.size > 0 &&
               IS_AMONG(((Str){(char[]){before.text.data[0], span.text.data[0]}, 2}),
                        " ++ -- && || << :: -> ## .. <- ");
    return (before.kind == SPAN_WORD && span.kind == SPAN_STRING && before.text.size <= 3) ||
           (before.kind == SPAN_STRING && span.kind == SPAN_WORD);
}

static void move_to(Hasher *hasher, Span span) {
    size_t offset = (size_t)(span.text.data - hasher->text);
    if (hasher->inside && offset >= hasher->inside->end) {
        hasher->inside = NULL;
        start_item(hasher, (Item){0});
    }
    if (!hasher->inside && hasher->next < hasher->end && offset >= hasher->next->start) {
        hasher->inside = hasher->next++;
        start_item(hasher, hasher->inside->item);
    }
    if (hasher->inside && !hasher->in_body && offset >= hasher->inside->body_start) {
        hasher->in_body = true;
        hasher->in_attributes = false;
        map_free(&hasher->seen);
    }
}

static void start_directive(Hasher *hasher, Str name) {
    bool opens = str_starts_with(name, STR("if")), closes = str_equal(name, STR("endif"));
    hasher->directive = opens || closes || str_starts_with(name, STR("el")) ? IN_CONDITIONAL
                        : IS_AMONG(name, " include include_next import ")   ? IN_INCLUDE
                        : str_equal(name, STR("define"))                    ? IN_DEFINE
                                                                            : IN_OTHER;
    hasher->directive_spans = 0;
    hasher->misread |= str_equal(name, STR("line")) || (name.size > 0 && is_digit(name.data[0]));
    if (!hasher->inside && hasher->directive == IN_DEFINE)
        start_item(hasher, (Item){.kind = ITEM_MACRO});
    if (!hasher->inside)
        return;
    if (hasher->directive == IN_CONDITIONAL && !opens && hasher->conditionals == 0)
        add_traits(hasher, TRAIT_FAR_REACHING);
    hasher->conditionals += opens - closes;
    hasher->item.is_plain &= hasher->in_body && hasher->directive == IN_CONDITIONAL;
}

static void end_directive(Hasher *hasher) {
    add_hash(hasher, '\n');
    hasher->directive = OUTSIDE;
    if (!hasher->inside && hasher->item.kind == ITEM_MACRO)
        start_item(hasher, (Item){0});
}

static void note_string(Hasher *hasher, Str text) {
    Str name = path_base_name(str_take(str_drop(text, 1), text.size - 2));
    if (hasher->directive == IN_INCLUDE)
        add_word(hasher, included_word(name));
    else if (can_fingerprint(name))
        add_word(hasher, quoted_word(name));
}

static void note_mark(Hasher *hasher, char mark) {
    hasher->parentheses += (mark == '(') - (mark == ')');
    if (mark == '(' && str_equal(hasher->previous.text, STR("system")))
        add_traits(hasher, TRAIT_STARTS_PROCESS);
    /* A directive after a comment on its line is not seen as one. */
    hasher->misread |= mark == '#' && !hasher->is_rust && hasher->directive == OUTSIDE;
}

static void note_word(Hasher *hasher, Str word) {
    if (hasher->directive == IN_DEFINE && hasher->directive_spans == 1 && !hasher->inside)
        hasher->item.name = word_hash(word);
    const char *mark = hasher->previous.text.data;
    if (hasher->directive == IN_DEFINE && hasher->previous.kind == SPAN_MARK && mark[0] == '#' &&
        mark[-1] != '#')
        add_traits(hasher, TRAIT_QUOTES_ARGUMENT);
    if (add_word(hasher, word_hash(word)) || hasher->in_attributes)
        add_traits(hasher, traits_of(hasher, word));
    hasher->in_attributes |=
        hasher->item.kind != ITEM_TEXT &&
        (str_starts_with(word, STR("__attribute")) || str_equal(word, STR("gnu")));
}

static void add_span(Hasher *hasher, Span span) {
    move_to(hasher, span);
    bool spaced = hasher->previous.text.data + hasher->previous.text.size != span.text.data;
    Str text = span.kind == SPAN_DIRECTIVE ? str_trim(str_drop(span.text, 1)) : span.text;
    uint64_t hash = span.kind;
    for (Str line, rest = text; str_next_line(&rest, &line);) /* LF or CRLF makes no difference */
        hash = hash * CHAIN_FACTOR + str_hash(line);
    if (span.kind == SPAN_DIRECTIVE && hasher->directive == OUTSIDE)
        start_directive(hasher, text);
    else if (span.kind == SPAN_DIRECTIVE)
        add_traits(hasher, TRAIT_QUOTES_ARGUMENT);
    add_hash(hasher, hash + (!spaced && may_join(hasher, span)));
    if (spaced && hasher->parentheses > 0)
        hasher->item.spacing += hash * (str_hash(hasher->previous.text) | 1);
    if (span.kind == SPAN_WORD || span.kind == SPAN_DIRECTIVE)
        note_word(hasher, text);
    else if (span.kind == SPAN_STRING)
        note_string(hasher, text);
    else if (span.kind == SPAN_MARK)
        note_mark(hasher, text.data[0]);
    hasher->directive_spans++;
    hasher->previous = span;
}

/* Macros read them, and they hold tests. */
static bool is_doc_comment(Str text) {
    return IS_AMONG(str_take(text, 3), " /// //! /** /*! ");
}

static void hash_text(Hasher *hasher, const SourceText *source, const Language *language) {
    Lexer lexer = lexer_start(language, source_from(source, 1));
    for (Span span; lexer_next(&lexer, &span);) {
        bool rust_comment = hasher->is_rust && span.kind == SPAN_COMMENT;
        hasher->misread |= rust_comment && !str_starts_with(span.text, STR("//")) &&
                           str_contains(str_drop(span.text, 1), STR("/*"));
        if (span.kind == SPAN_LINE_END && hasher->directive != OUTSIDE)
            end_directive(hasher);
        else if (span.kind == SPAN_COMMENT ? rust_comment && is_doc_comment(span.text)
                                           : span.kind != SPAN_LINE_END)
            add_span(hasher, span);
    }
    if (hasher->directive != OUTSIDE)
        end_directive(hasher);
}

bool can_fingerprint(Str path) {
    LanguageId id = language_of(path)->id;
    return id == LANGUAGE_C || id == LANGUAGE_CXX || id == LANGUAGE_RUST;
}

void fingerprint_source(const SourceText *source, Str path, Items *items, WordHashes *words,
                        Buffer *titles) {
    FileTokens tokens = {0};
    Extents extents = {0};
    file_tokens_read(&tokens, source, path);
    find_extents(&tokens, &extents, titles);
    VECTOR_RESERVE(&extents, 1);
    Hasher hasher = {items,
                     words,
                     extents.items,
                     extents.items + extents.count,
                     .text = source->bytes.data,
                     .is_rust = tokens.language->id == LANGUAGE_RUST,
                     .previous = {.kind = SPAN_COMMENT, .text = STR("")}};
    start_item(&hasher, (Item){0});
    hash_text(&hasher, source, tokens.language);
    start_item(&hasher, (Item){0});
    if (hasher.misread)
        VECTOR_PUSH(items, (Item){.head = str_hash(buffer_str(&source->bytes)), .body = 1});
    VECTOR_FREE(&extents);
    file_tokens_free(&tokens);
}
