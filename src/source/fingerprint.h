/* A C, C++ or Rust file as a list of items with hashes of their tokens, by which two versions can
 * be compared without either's text. Comments and white space enter no hash, but for Rust's doc
 * comments. Whatever is not surely a function is text, so an error here can only widen a change. */
#ifndef COVLAP_SOURCE_FINGERPRINT_H
#define COVLAP_SOURCE_FINGERPRINT_H

#include "source/tokens.h"

typedef enum {
    ITEM_TEXT,  /* all that lies between the others */
    ITEM_MACRO, /* a #define or macro_rules!, which is text too */
    ITEM_PROTOTYPE,
    ITEM_FUNCTION,
    ITEM_CASE, /* TEST(a, b) { ... }, #[test] fn ..., and their like */
} ItemKind;

/* What the words of an item's head, or of its body, say. A macro passes its own on to its users. */
enum {
    TRAIT_COMPILE_TIME = 1, /* the compiler may run it */
    TRAIT_UNCOUNTED = 2,    /* it may run without leaving counts */
    TRAIT_ALWAYS_INLINE = 4,
    TRAIT_FAR_REACHING = 8,     /* it takes effect without being called */
    TRAIT_STARTS_PROCESS = 16,  /* or ends one in a way that writes no counts */
    TRAIT_QUOTES_ARGUMENT = 32, /* so that white space matters */
    TRAIT_UNWINDS = 64,         /* it leaves its callers without a return, or sees callees do so */
};

/* Snapshots store it as it lies in memory. */
typedef struct {
    /* For a function: all before its body, with its scopes; and the body. For text: the two terms
     * with which item_chain appends it. */
    uint64_t head, body;
    uint64_t spacing; /* of the white space inside parentheses; those of several items add up */
    uint32_t name;    /* word_hash; 0: none */
    uint32_t title;   /* where its name for people starts in the titles; it ends in a NUL */
    uint32_t line, body_line, last_line;
    uint32_t first_word, head_words,
        word_count; /* the distinct words of the head, then the body's */
    uint8_t kind, head_traits, body_traits;
    bool is_plain : 1;  /* only code that names it can depend on its existence */
    bool is_unsure : 1; /* a macro heads it, so it may be no function */
} Item;

typedef VECTOR(Item) Items;
typedef VECTOR(uint32_t) WordHashes;

/* Never 0. Two words that collide only make a name look used. */
static inline uint32_t word_hash(Str word) {
    return (uint32_t)str_hash(word) | 1;
}

/* The words that stand for a file's base name in an #include, and in any other string. */
static inline uint32_t included_word(Str base_name) {
    return word_hash(base_name) ^ 2;
}

static inline uint32_t quoted_word(Str base_name) {
    return word_hash(base_name) ^ 4;
}

/* Text gives the same hash however it is split into items. */
static inline uint64_t item_chain(uint64_t before, const Item *text) {
    return before * text->body + text->head;
}

bool can_fingerprint(Str path);
/* Appends to empty vectors. The items are in order. */
void fingerprint_source(const SourceText *source, Str path, Items *items, WordHashes *words,
                        Buffer *titles);

/* fingerprint_extents.c: where the items other than text lie. Their hashes are yet to be filled,
 * except that `head` is that of their scopes. */
typedef struct {
    Item item;
    uint32_t start, body_start, end; /* in bytes */
} Extent;

typedef VECTOR(Extent) Extents;

void find_extents(const FileTokens *file, Extents *extents, Buffer *titles);

#endif
