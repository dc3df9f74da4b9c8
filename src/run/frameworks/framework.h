/* A test framework: how its programs are known, how they list their cases, and how one is run. To
 * add one: a file here, and a row in framework.c. */
#ifndef COVLAP_RUN_FRAMEWORKS_FRAMEWORK_H
#define COVLAP_RUN_FRAMEWORKS_FRAMEWORK_H

#include "base/buffer.h"
#include "base/scratch.h"
#include "base/vector.h"
#include "run/process.h"

typedef struct {
    Str name;     /* the framework's */
    Str scope;    /* tells apart cases of one name; usually empty */
    Str selector; /* the words that select it, each followed by a NUL */
    Str source;   /* as the compiler was given it; may be empty */
    uint64_t line;
} TestCase;

typedef VECTOR(TestCase) TestCases;

typedef struct Framework Framework;

/* One question to a program. All text lives in the scratch folder's arena. */
typedef struct {
    Launcher *launcher;
    const Framework *framework;
    Launch launch;                /* the command up to the program's own word */
    const char *program;          /* the file with the cases, absolute */
    const char *const *arguments; /* what the user gave it; they end in NULL */
    Scratch scratch;
    /* The answer */
    TestCases cases;         /* those that the command would run */
    TextList kept;           /* the arguments that each case gets too */
    bool selects;            /* the arguments may leave cases out */
    const char *indivisible; /* an argument that only makes sense for one run of all cases */
    const char *report; /* a file of all results, which covlap has to put together; usually NULL */
} CaseQuery;

struct Framework {
    const char *name;
    const char *symbol; /* the start of one that only its programs have or need */
    const char *text;   /* what a stripped one has among its constants; may be NULL */
    /* It finds no cases if the program does not answer as expected. */
    void (*list)(CaseQuery *query);
    /* For a query with a report: the variable that has a case write its part to a file, and what
     * joins the parts that exist. */
    Variable (*ask_for_part)(const char *path, Arena *arena);
    bool (*join_report)(const char *path, const TextList *parts, Error *error);
};

extern const Framework googletest_framework, catch2_framework, catch3_framework, doctest_framework,
    criterion_framework, libtest_framework;

/* By the file's symbols, without running it. NULL for any other file. */
const Framework *framework_of(const char *path);

/* For the frameworks */

/* Runs the program with the arguments and then the words, which end in NULL, and gives what it
 * printed. It leaves no counts. `variable` may be NULL. */
Str query_run(CaseQuery *query, const TextList *arguments, const char *const *words,
              const Variable *variable);
/* Text with a NUL after it, as one word of a selector. */
static inline void selector_add(Buffer *selector, Str word) {
    buffer_add(selector, word);
    buffer_add_byte(selector, '\0');
}

#endif
