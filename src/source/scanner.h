/* The state of outline_read, for the files that do its work. */
#ifndef COVLAP_SOURCE_SCANNER_H
#define COVLAP_SOURCE_SCANNER_H

#include "source/hints.h"
#include "source/outline.h"

enum { MAX_STATEMENT_TOKENS = 400 };

typedef struct {
    Word word;
    uint32_t step;            /* its type; in C, 0 until that is needed */
    uint32_t token, type_end; /* of its name, and just past its type; 0 for a macro's parameter */
    bool is_parameter;
} Local;

typedef struct {
    Callable callable;
    Str name; /* as written; for a constructor or destructor, the class's */
    uint32_t first_line, brace_line;
} Definition;

typedef struct {
    Outline *outline;
    const Tokens *code, *tokens; /* the file's, and those at hand */
    const Records *records;
    Hints hints;         /* of the code, and later of the directives; none with `around_line` */
    uint32_t first_hint; /* the index there of the first token at hand */
    const uint64_t *wanted;
    uint32_t around_line;
    bool assignments, wants_all;
    Visibility visibility;                 /* at this point of a class */
    Word macro;                            /* whose body this is */
    Word self_type;                        /* in Rust */
    bool in_unnamed_namespace, unmeasured; /* the function around has no counts */
    bool has_classes, has_declarations;    /* C++; and C too */
    Mentions *target;
    Word context;
    uint32_t near_record;
    uint32_t table_end;            /* tokens before this one are in an initialiser's braces */
    uint64_t table_words[512];     /* some that tables have named */
    uint32_t recent_steps[512];    /* by hash, so that most equal ones are kept once */
    VECTOR(Local) locals, aliases; /* of the function: its variables, and its own names for types */
    VECTOR(Definition) definitions; /* in order */
} Scanner;

static inline Word word_at(const Scanner *scanner, uint32_t at) {
    return str_hash(token_text(scanner->tokens, at));
}

/* A type as it is written. Without a name, there is none. */
typedef struct {
    TypeName name;
    uint32_t first; /* its first token */
    bool indirect;  /* a pointer or a reference */
} WrittenType;

/* outline.c */
void scanner_declare(Scanner *scanner, Declaration declaration);
void scan_scope(Scanner *scanner, uint32_t first, uint32_t end, Word scope, int depth);

/* outline_macros.c */
void scan_directives(Scanner *scanner, const Tokens *tokens);

/* mentions.c */
WrittenType type_ending_at(const Scanner *scanner, uint32_t at);
uint32_t add_step(Scanner *scanner, Step step);
/* Of the type, and of the expression, whose last token this is. */
uint32_t type_step(Scanner *scanner, uint32_t last);
uint32_t step_ending_at(Scanner *scanner, uint32_t at, int depth);
Local *find_local(const Scanner *scanner, Word word);
/* As in Mention. */
typedef struct {
    uint8_t use, access, arguments;
} Manner;
void add_mention(Scanner *scanner, uint32_t at, Word word, uint32_t step, Manner manner);
/* Of the list that the bracket opens. `defaults` (may be NULL) counts those with an `=`. */
uint8_t count_arguments(const Tokens *tokens, uint32_t open, uint8_t *defaults);
/* Makes the parameters in these parentheses the only locals. */
void scan_parameters(Scanner *scanner, uint32_t open);
/* From the colon of a constructor to its body. */
void scan_initialisers(Scanner *scanner, uint32_t colon, uint32_t body);
void scan_code(Scanner *scanner, uint32_t first, uint32_t end);

/* references.c */
/* Keeps the word's reference if it is wanted, or sets what assignments were asked for. */
void scan_reference(Scanner *scanner, uint32_t at, bool wanted);
/* Of a member or a global, where it is declared or a constructor initialises it. */
void add_initialiser(Scanner *scanner, uint32_t at, Word scope);

/* rust.c */
void scan_rust_word(Scanner *scanner, uint32_t at);

/* named.c */
/* Of the tokens that the hints are for. */
void list_names(Scanner *scanner, const Tokens *tokens);
/* Where the code declares a function, it does not name it. */
void withhold_name(Scanner *scanner, uint32_t at);
/* The scanner's tokens are a macro's body, and its locals the parameters. */
void list_pasted(Scanner *scanner);

/* callables.c */
void list_callables(Scanner *scanner);

#endif
