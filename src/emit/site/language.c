#include "emit/site/language.h"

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
    {" c i y l m ", C_KEYWORDS, .directives = true},
    {" h cc cpp cxx c++ cppm ixx hh hpp hxx h++ inc inl ipp tcc def mm cu cuh hip cl ino ",
     C_KEYWORDS CLASS_KEYWORDS
     "alignas alignof co_await co_return co_yield concept const_cast consteval constexpr "
     "constinit decltype delete dynamic_cast explicit final friend mutable namespace noexcept "
     "nullptr operator override reinterpret_cast requires static_cast template thread_local "
     "typeid typename using virtual",
     .directives = true, .raw_strings = true},
    {" java cs kt scala groovy dart ",
     C_LIKE_KEYWORDS C_TYPES CLASS_KEYWORDS
     "abstract bool boolean byte extends final finally foreach fun implements import instanceof "
     "interface namespace null override package super synchronized throws using val var",
     .directives = false},
    {" js mjs cjs jsx ts tsx ",
     C_LIKE_KEYWORDS CLASS_KEYWORDS "async await delete export extends finally function import in "
                                    "instanceof interface let null of super typeof var yield",
     .backticks = true},
    {" go ",
     "case chan default defer fallthrough func go goto import interface map nil package range "
     "select struct switch type var",
     .backticks = true},
    {" rs ",
     "as async await crate dyn enum extern fn impl in let loop match mod move mut pub ref self "
     "static struct super trait type unsafe use where while",
     .lifetimes = true},
};

enum { CPP = 1, LONGEST_SUFFIX = 6 };

const Language *language_of(Str path) {
    Str stem, suffix;
    if (!str_cut_last(path_base_name(path), '.', &stem, &suffix))
        return str_contains(path, STR("/c++/")) ? &languages[CPP] : NULL; /* such as <vector> */
    if (suffix.size > LONGEST_SUFFIX)
        return NULL;
    if (str_equal(suffix, STR("C")))
        return &languages[CPP];
    char spaced[LONGEST_SUFFIX + 3] = " ";
    for (size_t i = 0; i < suffix.size; i++)
        spaced[i + 1] = (char)tolower((unsigned char)suffix.data[i]);
    spaced[suffix.size + 1] = ' ';
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (str_contains(str_from(languages[i].suffixes), (Str){spaced, suffix.size + 2}))
            return &languages[i];
    return NULL;
}

/* The word's slot, or the free one where it would go. */
static size_t find_slot(const Keyword *slots, Str word) {
    const unsigned char *bytes = (const unsigned char *)word.data;
    size_t slot = bytes[0] * 131U + bytes[word.size / 2] * 17U + bytes[word.size - 1] * 53U;
    for (slot += word.size * 7;; slot++) {
        Str held = slots[slot % KEYWORD_SLOTS].word;
        if (held.size == 0 || (held.data[0] == word.data[0] && str_equal(held, word)))
            return slot % KEYWORD_SLOTS;
    }
}

static void add_keywords(Keyword *slots, const char *words, size_t language) {
    for (Str rest = str_from(words), word; str_next_field(&rest, ' ', &word);) {
        Keyword *keyword = &slots[find_slot(slots, word)];
        keyword->word = word;
        keyword->languages |= 1U << language;
    }
}

void language_index_keywords(Keyword slots[KEYWORD_SLOTS]) {
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        add_keywords(slots, SHARED_KEYWORDS, i);
        add_keywords(slots, languages[i].keywords, i);
    }
}

bool language_has_keyword(const Language *language, const Keyword slots[KEYWORD_SLOTS], Str word) {
    return slots[find_slot(slots, word)].languages >> (language - languages) & 1;
}
