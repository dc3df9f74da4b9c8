/* The state of a Difference, for the files that work on it. */
#ifndef COVLAP_ANALYZE_AFFECTED_DIFFERENCE_H
#define COVLAP_ANALYZE_AFFECTED_DIFFERENCE_H

#include "analyze/affected/affected.h"

/* A function whose body changed, or that is gone. */
typedef struct {
    const Item *item; /* as it was */
    bool always_inline;
    bool is_counted;     /* by some unit of the build */
    const char *subject; /* "parse (src/a.c:12)" */
} BodyChange;

/* A source whose bytes changed. */
typedef struct {
    const Entry *before; /* as it is now, if it is new */
    bool has_tokens;     /* more than comments and white space */
    bool has_new_case;
    const char *wide; /* why it reaches every program that contains the file; may be NULL */
    VECTOR(BodyChange) bodies;
} SourceChange;

/* What holds for all the tests that ran one program. */
typedef struct {
    bool known, has_new_case;
    const char *reason;
} ProgramVerdict;

typedef struct UnitPairing UnitPairing;

struct Difference {
    DifferenceInputs in;
    Arena arena;
    const char *all;     /* why every test must run; may be NULL */
    const char *code;    /* some change to code, for tests that do not show what they ran */
    const char *touched; /* likewise, some change to a source's bytes */
    VECTOR(SourceChange) changes;
    Map change_by_id;
    Map macro_traits;    /* by name */
    Map uncounted_names; /* of what may run without leaving counts */
    /* Of the earlier snapshot: */
    VECTOR(const FileId *) rules;
    Map has_functions; /* by file */
    VECTOR(const Entry *) programs;
    ProgramVerdict *verdicts; /* for each of those */
    UnitPairing **pairings;   /* for each entry; NULL until it is needed */
};

#define REASON(difference, ...) arena_format(&(difference)->arena, __VA_ARGS__).data

static inline bool has_moved(const Difference *difference) {
    return difference->in.before->place != difference->in.now->place;
}

static inline const SourceChange *change_of(const Difference *difference, FileId file) {
    size_t index = map_get(&difference->change_by_id, file);
    return index == MAP_ABSENT ? NULL : &difference->changes.items[index];
}

static inline bool has_word(const uint32_t *words, size_t count, uint32_t word) {
    for (size_t i = 0; i < count; i++)
        if (words[i] == word)
            return true;
    return false;
}

static inline bool rule_has(const FileId *rule, FileId file) {
    for (size_t i = RULE_FILES; i < rule[RULE_LENGTH]; i++)
        if (rule[i] == file)
            return true;
    return false;
}

/* difference.c */
/* Whether some #include has its base name. */
bool is_included(const Difference *difference, const Entry *source);
/* Whether it surely does. In another checkout, less can be compared. */
bool binary_differs(const Difference *difference, const EntryFacts *before, const EntryFacts *now);

/* traits.c */
void traits_spread(Difference *difference);
/* With those of the macros that it uses. */
unsigned head_traits(const Difference *difference, const Entry *source, const Item *item);
unsigned body_traits(const Difference *difference, const Entry *source, const Item *item);

/* sources.c: either entry may be NULL. */
void compare_source(Difference *difference, const Entry *before, const Entry *now);
/* Once all are compared: code that names a changed source in a string may read it. */
void add_readers_of_sources(Difference *difference);

/* programs.c */
bool is_counted_anywhere(const Difference *difference, FileId file, const Item *item);
const ProgramVerdict *judge_program(Difference *difference, size_t index);

/* tests.c */
void unit_pairing_free(UnitPairing *pairing);

#endif
