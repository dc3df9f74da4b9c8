/* What one source file declares, and where it names things that may be functions. It is read from
 * tokens alone, by rules of thumb, and holds no text.
 *
 * Names are hashes. Two that collide could at worst tie a function to the wrong cause. */
#ifndef COVLAP_SOURCE_OUTLINE_H
#define COVLAP_SOURCE_OUTLINE_H

#include "model/records.h"
#include "source/tokens.h"

typedef uint64_t Word;

/* What has no name of its own. */
enum { WORD_NONE, WORD_CONSTRUCTOR, WORD_DESTRUCTOR, WORD_BASE, WORD_LAMBDA, WORD_OPERATOR };

enum { ARGUMENTS_UNKNOWN = UINT8_MAX };

/* `scope::name<..., element>` */
typedef struct {
    Word scope, name, element;
} TypeName;

typedef enum {
    DECLARES_CLASS,
    DECLARES_BASE,
    DECLARES_ALIAS,
    DECLARES_VARIABLE,
    DECLARES_FUNCTION,
    DECLARES_MACRO,
} Declares;

typedef enum { VISIBLE_TO_ALL, VISIBLE_PROTECTED, VISIBLE_PRIVATE } Visibility;

typedef struct {
    Word scope, word; /* the scope is a class, or WORD_NONE */
    TypeName type;    /* of a variable or alias, a base itself, or what a function returns */
    union {
        Word returned; /* of a getter: all that its body does is to return this */
        struct {
            uint32_t first_mention, mention_count; /* of a macro, in Outline.macro_mentions */
        };
    };
    uint32_t line;
    uint8_t declares;
    uint8_t parameters, defaults;
    unsigned visibility : 2;
    bool is_virtual : 1;
    bool sets_member : 1; /* a macro, of one of its arguments */
    bool is_static : 1;   /* a global that other files cannot name */
    bool by_value : 1;    /* a member that its class constructs and destroys */
} Declaration;

/* One link of `a.b()->c`. With neither a type nor a member, it is an expression of unknown type.
 * Rust's types are no classes, and stand in `type.scope`. */
typedef struct {
    TypeName type;
    Word member;
    uint32_t of; /* the step before, as Mention.step; 0: the member is named by itself */
} Step;

typedef enum { USE_CALL, USE_NAME, USE_CONSTRUCT, USE_DESTROY, USE_ITERATE } Use;
typedef enum { ACCESS_NONE, ACCESS_DOT, ACCESS_ARROW, ACCESS_SCOPE } Access;

/* One of WORD_CONSTRUCTOR or WORD_DESTRUCTOR stands for those of the context's bases and members.
 */
typedef struct {
    Word word, context; /* the context is the class or namespace of the function around it */
    uint32_t step;      /* 1 + the index of what it is a member of, or is made; 0: none */
    uint32_t line, token;
    uint32_t record; /* 1 + the index of the line record that counts for it; 0: none */
    uint32_t gap;    /* for the outline's user to fill: 1 + an index among the file's gaps */
    uint8_t use, access, arguments;
    bool in_table;
} Mention;

typedef VECTOR(Mention) Mentions;

typedef enum {
    REFERS_BY_NAME, /* to a global, a constant, a function, or a member of the context */
    REFERS_TO_MEMBER,
    REFERS_TO_LOCAL,
    REFERS_TO_PARAMETER,
} Refers;

/* One name in an expression. In `a.b->c` each of the three is one, and all start at `a`. */
typedef struct {
    Word word, context; /* as in Mention */
    uint32_t of;        /* of a member: what it is a member of, as Mention.step */
    uint32_t line, first, token;
    uint32_t step;        /* of its own value, if all references were wanted */
    uint32_t declared;    /* of a local or a parameter: the token that declares it */
    uint32_t value_words; /* of an assignment: the word_bits of the names in what it assigns */
    uint8_t refers;
    /* Of a member that the macro `context` sets: 1 + the place of its owner. */
    uint8_t macro_argument;
    bool is_target : 1; /* it stands for what it points to, as in `*p` */
    bool in_scope : 1;  /* it follows `::` */
    bool is_call : 1, has_member : 1, is_set : 1;
} Reference;

typedef VECTOR(Reference) References;

/* For a set of words that may wrongly seem to hold another. */
static inline uint32_t word_bits(Word word) {
    return 1U << (word & 31) | 1U << (word >> 5 & 31) | 1U << (word >> 10 & 31);
}

/* A function of the coverage, with all its instances. */
typedef struct {
    Word word, scope;
    Word alias; /* what the source calls it, if a macro renames it */
    uint32_t line;
    uint8_t parameters;
    bool is_static, called, by_macro;
    bool implicit; /* a call need not name it */
} Callable;

/* A zeroed one is empty. */
typedef struct {
    LanguageId language;
    VECTOR(Declaration) declarations;
    VECTOR(Step) steps;
    Mentions mentions, macro_mentions;
    VECTOR(Callable) callables; /* in order of line */
    Buffer includes;            /* a line for each header's name */
    References references;      /* those that were asked for, in order */
    References assignments;     /* to members and globals, if they were asked for */
    /* The short hashes of all words that may name a function, except where they declare one, and of
     * those that a macro pastes to another. A collision only withholds the claim that code is dead.
     */
    Indices named, pasted;
} Outline;

typedef struct {
    const Records *records; /* empty for a header that has no coverage */
    const uint64_t *wanted; /* a bitmap of the code tokens whose references are; may be NULL */
    bool assignments;
    uint32_t around_line; /* unless 0: all references of the function there are wanted, and the code
                             of others need not be read */
} OutlineRequest;

static inline uint32_t short_hash(Str word) {
    return (uint32_t)str_hash(word);
}

void outline_read(Outline *outline, const FileTokens *file, OutlineRequest request);
/* Frees what only links are made from. */
void outline_drop_mentions(Outline *outline);
void outline_free(Outline *outline);

/* The index of the first callable at or after the line, which may be the count. */
size_t callables_from(const Outline *outline, uint32_t line);
/* The index of the first reference at or after the token, likewise. */
size_t references_from(const Outline *outline, uint32_t token);

/* The bracket that holds the token, if it opens within that many steps; else the token itself. */
uint32_t bracket_around(const Tokens *tokens, uint32_t at, int max_steps);

#endif
