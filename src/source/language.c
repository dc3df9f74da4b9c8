#include "source/language.h"

#include <ctype.h>

#include "base/path.h"

#define SHARED_KEYWORDS "break const continue else false for if return true"
#define C_LIKE_KEYWORDS "case default do enum static switch void while "
#define C_TYPES "char double float int long short "
#define C_KEYWORDS                                                                                 \
    C_LIKE_KEYWORDS C_TYPES "asm auto bool extern goto inline register restrict signed sizeof "    \
                            "static_assert struct typedef union unsigned volatile "
#define CLASS_KEYWORDS "catch class new private protected public this throw try "

static const Language languages[] = {
    {.id = LANGUAGE_C, .suffixes = " c i y l m ", .keywords = C_KEYWORDS, .directives = true},
    {.id = LANGUAGE_CXX,
     .suffixes =
         " h cc cpp cxx c++ cppm ixx hh hpp hxx h++ inc inl ipp tcc def mm cu cuh hip cl ino ",
     .keywords = C_KEYWORDS CLASS_KEYWORDS
     "alignas alignof co_await co_return co_yield concept const_cast consteval constexpr "
     "constinit decltype delete dynamic_cast explicit final friend mutable namespace noexcept "
     "nullptr operator override reinterpret_cast requires static_cast template thread_local "
     "typeid typename using virtual",
     .directives = true,
     .raw_strings = true},
    {.id = LANGUAGE_JAVA,
     .suffixes = " java cs kt scala groovy dart ",
     .keywords = C_LIKE_KEYWORDS C_TYPES CLASS_KEYWORDS
     "abstract bool boolean byte extends final finally foreach fun implements import instanceof "
     "interface namespace null override package super synchronized throws using val var",
     .directives = false},
    {.id = LANGUAGE_JAVASCRIPT,
     .suffixes = " js mjs cjs jsx ts tsx ",
     .keywords = C_LIKE_KEYWORDS CLASS_KEYWORDS
     "async await delete export extends finally function import in "
     "instanceof interface let null of super typeof var yield",
     .backticks = true},
    {.id = LANGUAGE_GO,
     .suffixes = " go ",
     .keywords =
         "case chan default defer fallthrough func go goto import interface map nil package range "
         "select struct switch type var",
     .backticks = true},
    {.id = LANGUAGE_RUST,
     .suffixes = " rs ",
     .keywords =
         "as async await crate dyn enum extern fn impl in let loop match mod move mut pub ref self "
         "static struct super trait type unsafe use where while",
     .directives = false},
    {.id = LANGUAGE_OTHER, .suffixes = "", .keywords = "", .directives = false},
};

enum { LONGEST_SUFFIX = 6 };

const Language *language_of(Str path) {
    Str stem, suffix;
    if (!str_cut_last(path_base_name(path), '.', &stem, &suffix))
        /* Such as <vector>. */
        return &languages[str_contains(path, STR("/c++/")) ? LANGUAGE_CXX : LANGUAGE_OTHER];
    if (suffix.size > LONGEST_SUFFIX)
        return &languages[LANGUAGE_OTHER];
    if (str_equal(suffix, STR("C")))
        return &languages[LANGUAGE_CXX];
    char spaced[LONGEST_SUFFIX + 3] = " ";
    for (size_t i = 0; i < suffix.size; i++)
        spaced[i + 1] = (char)tolower((unsigned char)suffix.data[i]);
    spaced[suffix.size + 1] = ' ';
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (str_contains(str_from(languages[i].suffixes), (Str){spaced, suffix.size + 2}))
            return &languages[i];
    return &languages[LANGUAGE_OTHER];
}

bool path_is_header(Str path) {
    Str stem, suffix;
    return !str_cut_last(path_base_name(path), '.', &stem, &suffix) ||
           str_starts_with(suffix, STR("h")) || str_equal(suffix, STR("tcc"));
}

static inline ByteBlock with_zeros(Str word) {
    const ByteBlock places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return byte_block_at(word.data) & (places < (signed char)word.size);
}

/* The word's slot, or the free one where it would go. */
static inline size_t find_slot(const Keywords *keywords, Str word) {
    for (size_t slot = keyword_sketch(word);; slot++)
        if (byte_block_bits(keywords->words[slot % KEYWORD_SLOTS] != with_zeros(word)) == 0 ||
            keywords->languages[slot % KEYWORD_SLOTS] == 0)
            return slot % KEYWORD_SLOTS;
}

static void add_keywords(Keywords *keywords, const char *words, LanguageId language) {
    char padded[LONGEST_KEYWORD] = {0};
    for (Str rest = str_from(words), word; str_next_field(&rest, ' ', &word);) {
        word.data = memcpy(padded, word.data, word.size);
        size_t slot = find_slot(keywords, word);
        keywords->words[slot] = with_zeros(word);
        keywords->languages[slot] |= (uint8_t)(1U << language);
        keywords->possible[keyword_sketch(word)] |= (uint8_t)(1U << language);
    }
}

void keywords_index(Keywords *keywords) {
    for (LanguageId id = 0; id < LANGUAGE_OTHER; id++) {
        add_keywords(keywords, SHARED_KEYWORDS, id);
        add_keywords(keywords, languages[id].keywords, id);
    }
}

bool keywords_contain(const Keywords *keywords, LanguageId language, Str word) {
    return keywords->languages[find_slot(keywords, word)] >> language & 1;
}
