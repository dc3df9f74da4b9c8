#include "source/hints.h"

enum { BATCH_WINDOWS = 32, BATCH = BATCH_WINDOWS * WINDOW_SIZE, BEFORE = 1, AFTER = 3 };

typedef enum {
    IS_WORD,
    IS_BLOCK_END,
    IS_BRACE,
    IS_HASH,
    IS_INCREMENT,
    IS_AMPERSAND,
    AFTER_TYPE,
    AFTER_STATEMENT,
    AFTER_ACCESS,
    AFTER_PATH,
    AFTER_EQUALS,
    AFTER_SEPARATOR,
    BEFORE_WORD,
    BEFORE_CALL,
    BEFORE_CLASS_USE,
    BEFORE_DECLARATOR_END,
    BEFORE_VALUE_END,
    BEFORE_SEMICOLON,
    BEFORE_ASSIGNMENT,
    BEFORE_OPERATOR,
    BEFORE_DOT,
    BEFORE_USE_AS_DATA,
    TWO_BEFORE_EQUALS,
    THREE_BEFORE_CALL,
    PLACE_COUNT
} Place;

/* A token is in a place if the one at that distance has one of the marks. */
static const struct {
    int distance;
    char marks[12];
} places[PLACE_COUNT] = {
    [IS_WORD] = {0, {MARK_WORD}},
    [IS_BLOCK_END] = {0, "}"},
    [IS_BRACE] = {0, "{"},
    [IS_HASH] = {0, "#"},
    [IS_INCREMENT] = {0, {MARK_INCREMENT, MARK_DECREMENT}},
    [IS_AMPERSAND] = {0, "&"},
    [AFTER_TYPE] = {-1, {MARK_WORD, '*', '&', '>'}},
    [AFTER_STATEMENT] = {-1, ";{}"},
    [AFTER_ACCESS] = {-1, {'.', MARK_ARROW}},
    [AFTER_PATH] = {-1, {'.', MARK_ARROW, MARK_SCOPE, MARK_INCREMENT, MARK_DECREMENT, '&'}},
    [AFTER_EQUALS] = {-1, "="},
    [AFTER_SEPARATOR] = {-1, "(),"},
    [BEFORE_WORD] = {1, {MARK_WORD}},
    [BEFORE_CALL] = {1, "("},
    [BEFORE_CLASS_USE] = {1, {'<', MARK_WORD, MARK_SCOPE, '[', '*'}}, /* f<, new T, delete[] */
    [BEFORE_DECLARATOR_END] = {1, "(),:;=[{"},
    [BEFORE_VALUE_END] = {1, {')', ',', ':', ';', '}', MARK_DIRECTIVE}},
    [BEFORE_SEMICOLON] = {1, ";"},
    [BEFORE_ASSIGNMENT] = {1, {'=', '[', MARK_INCREMENT, MARK_DECREMENT}},
    [BEFORE_OPERATOR] = {1, {'%', '&', '*', '+', '-', '/', '>', '^', '|', MARK_SHIFT}},
    [BEFORE_DOT] = {1, "."},
    [BEFORE_USE_AS_DATA] = {1, {'.', '=', '[', MARK_ARROW}},
    [TWO_BEFORE_EQUALS] = {2, {'=', MARK_AT_LEAST}},
    [THREE_BEFORE_CALL] = {3, "("},
};

enum { KEYWORD_BITS = 7, KEYWORD_SIZE = 8 };

typedef struct {
    const Tokens *tokens;
    HintRequest request;
    ByteSet sets[PLACE_COUNT];
    uint64_t in[PLACE_COUNT][BATCH_WINDOWS];
    uint64_t keywords[1 << KEYWORD_BITS]; /* their bytes, and zeros */
    bool after_keyword, after_prefix;     /* the next window starts so */
} Hinter;

static size_t keyword_slot(uint64_t bytes) {
    return (size_t)(bytes * 0x9e3779b97f4a7c15 >> (64 - KEYWORD_BITS));
}

static inline uint64_t first_bytes(Str word) {
    uint64_t bytes;
    memcpy(&bytes, word.data, sizeof bytes);
    return le64toh(bytes) & UINT64_MAX >> (64 - 8 * LESSER(word.size, sizeof bytes));
}

/* None is a mention, or a type. One that loses its slot to another only takes longer. */
static void add_keywords(Hinter *hinter) {
    static const char keywords[][KEYWORD_SIZE] = {
        "break", "case", "else", "false", "for", "goto", "if", "return", "switch", "true", "while"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        uint64_t bytes = first_bytes(str_from(keywords[i]));
        hinter->keywords[keyword_slot(bytes)] = bytes;
    }
}

static inline bool is_surely_in_capitals(Str word) {
    uint64_t small = 1ULL << 2 * BYTE_BLOCK_SIZE;
#pragma GCC unroll 2
    for (size_t at = 0; at < 2 * BYTE_BLOCK_SIZE; at += BYTE_BLOCK_SIZE)
        small |= byte_block_bits(byte_block_within(byte_block_at(word.data + at), 'a', 'z')) << at;
    return (size_t)__builtin_ctzll(small) >= word.size;
}

typedef struct {
    uint64_t capitals, keywords;
} Spellings;

static Spellings read_words(const Hinter *hinter, const Token *window, uint64_t words) {
    Spellings found = {0};
    for (; words != 0; words &= words - 1) {
        const Token *token = &window[__builtin_ctzll(words)];
        Str text = {hinter->tokens->text + token->offset, token->size};
        uint64_t bytes = first_bytes(text), bit = words & -words;
        found.keywords |= bit & -(uint64_t)(hinter->keywords[keyword_slot(bytes)] == bytes);
        found.capitals |= bit & -(uint64_t)is_surely_in_capitals(text);
    }
    return found;
}

/* From each prefix to the end of its statement, which is as far as a carry runs. */
static uint64_t reach_of_prefixes(Hinter *hinter, uint64_t prefixes, uint64_t statement_starts) {
    uint64_t runs = ~statement_starts | prefixes, sum;
    prefixes |= hinter->after_prefix & runs;
    hinter->after_prefix = __builtin_add_overflow(runs, prefixes, &sum);
    return (sum ^ runs) | prefixes;
}

#define IN(place) hinter->in[place][window]

static uint64_t find_set(Hinter *hinter, size_t window) {
    uint64_t prefixes =
        (IN(IS_INCREMENT) | (IN(IS_AMPERSAND) & IN(AFTER_SEPARATOR))) & ~IN(BEFORE_VALUE_END);
    return IN(BEFORE_ASSIGNMENT) | (IN(BEFORE_OPERATOR) & IN(TWO_BEFORE_EQUALS)) |
           (IN(BEFORE_DOT) & IN(THREE_BEFORE_CALL)) |
           (reach_of_prefixes(hinter, prefixes, IN(AFTER_STATEMENT)) & IN(AFTER_PATH) &
            ~IN(BEFORE_USE_AS_DATA));
}

static HintWindow find_window(Hinter *hinter, const Token *tokens, size_t window) {
    LanguageId language = hinter->request.language;
    bool has_declarations = language == LANGUAGE_C || language == LANGUAGE_CXX;
    uint64_t words = IN(IS_WORD);
    uint64_t names =
        words & ~IN(BEFORE_USE_AS_DATA) & ~(language == LANGUAGE_C ? IN(AFTER_ACCESS) : 0);
    Spellings spelled = read_words(hinter, tokens, names);
    names &= ~spelled.capitals & ~spelled.keywords;
    uint64_t after_keyword = spelled.keywords << 1 | hinter->after_keyword;
    hinter->after_keyword = spelled.keywords >> (WINDOW_SIZE - 1);

    uint64_t mentioned = (IN(AFTER_TYPE) & ~after_keyword & IN(BEFORE_DECLARATOR_END)) |
                         IN(BEFORE_CALL) | (names & ~IN(AFTER_ACCESS) & IN(BEFORE_VALUE_END)) |
                         (IN(AFTER_STATEMENT) & IN(BEFORE_SEMICOLON)) |
                         (language == LANGUAGE_CXX ? IN(BEFORE_CLASS_USE) : 0);
    HintWindow hints = {
        .mentioned = has_declarations ? words & ~spelled.keywords & mentioned : words,
        .set = hinter->request.assignments ? words & find_set(hinter, window) : 0,
        .names =
            has_declarations && !hinter->request.in_directives ? names & ~IN(BEFORE_WORD) : names};
    hints.all = hints.mentioned | hints.set | IN(IS_BLOCK_END) | (IN(IS_BRACE) & IN(AFTER_EQUALS)) |
                (language == LANGUAGE_OTHER ? IN(IS_HASH) : 0);
    return hints;
}

static void find_places(Hinter *hinter, uint32_t first, size_t count) {
    char marks[BEFORE + BATCH + AFTER];
    const Token *all = hinter->tokens->all.items + first;
    size_t known = LESSER(count + AFTER, tokens_count(hinter->tokens) - first);
    marks[0] = (char)token_mark(hinter->tokens, first - 1);
#pragma GCC unroll 4
    for (size_t i = 0; i < known; i++)
        marks[BEFORE + i] = (char)all[i].mark;
    memset(marks + BEFORE + known, MARK_DIRECTIVE, BATCH + AFTER - known); /* which ends a value */
    for (size_t i = 0; i < PLACE_COUNT; i++)
        byte_set_mark(&hinter->sets[i], (Str){marks + BEFORE + places[i].distance, count},
                      hinter->in[i]);
}

void hints_find(Hints *hints, const Tokens *tokens, HintRequest request) {
    Hinter hinter = {.tokens = tokens, .request = request};
    add_keywords(&hinter);
    for (size_t i = 0; i < PLACE_COUNT; i++)
        hinter.sets[i] = byte_set_of(places[i].marks);
    VECTOR_RESERVE(hints, window_count(tokens_count(tokens)));
    hints->count = 0;
    for (uint32_t first = 0; first < tokens_count(tokens); first += BATCH) {
        size_t count = LESSER(tokens_count(tokens) - first, (uint32_t)BATCH);
        find_places(&hinter, first, count);
        for (size_t window = 0; window < window_count(count); window++)
            hints->items[hints->count++] =
                find_window(&hinter, tokens->all.items + first + window * WINDOW_SIZE, window);
    }
}
