/* Gathers what a reviewer needs to write the test that a cause lacks. */
#ifndef COVLAP_ANALYZE_EXPLAIN_EXPLAIN_H
#define COVLAP_ANALYZE_EXPLAIN_EXPLAIN_H

#include "analyze/causes/project.h"
#include "base/error.h"
#include "model/explanation.h"

typedef struct {
    const Name *path;
    SourceText source;
    FileTokens tokens;
} OpenFile;

/* The rows of one explanation, and of the next, go back and forth between a few files. */
enum { MAX_QUOTED_FILES = 6 };

typedef struct {
    const Name *path;
    SourceText source;
} QuotedFile;

/* Set the first seven, and leave the rest zero. The project is for explaining. One thread at a
 * time. */
typedef struct {
    const Project *project;
    const Coverage *coverage;
    const GapList *list;
    SourceProvider sources;
    Str root;
    size_t max_rows; /* for each origin; 0: all */
    bool withholds_source;

    Chains assignments;     /* by word */
    Map setters;            /* whether an assignment in a macro is to some variable */
    Outline guard_function; /* of the last guard, in guard_file */
    OpenFile guard_file;
    QuotedFile quoted[MAX_QUOTED_FILES]; /* the latest first */
    Arena arena;                         /* for the text of explanations */
    Buffer scratch;
} Explainer;

/* Everything but what a debugger sees. The explanation has its place, whose gap has a cause. */
void explain_fully(Explainer *explainer, Explanation *explanation);

/* Sets the explanation's place, from an id, a rank, FILE:LINE or a function's name. */
bool explain_locate(Explainer *explainer, Str where, Explanation *explanation, Error *error);

/* A row for any line. `path` may be NULL. */
SourceRow explainer_row(Explainer *explainer, const Name *path, uint32_t line);
/* The words as a line for a shell in the root. Both lists have a NUL after each item. */
Str explainer_command(Explainer *explainer, Str folder, Str environment, Str words);

void explainer_free(Explainer *explainer);

#endif
