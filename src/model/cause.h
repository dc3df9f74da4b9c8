/* Causes: gaps tied together by calls, so that each is one thing for a reviewer to do. */
#ifndef COVLAP_MODEL_CAUSE_H
#define COVLAP_MODEL_CAUSE_H

#include "model/gap.h"

/* How source text names a function, the surest first. */
typedef enum {
    NAMING_CALL,
    NAMING_PASSED,     /* as a value */
    NAMING_CONSTRUCTS, /* makes an object of the class that overrides it */
    NAMING_PERHAPS,    /* a namesake may be meant */
    NAMING_VIRTUAL,
    NAMING_TABLE,
    NAMING_UNMEASURED, /* in a macro, or in code without counts */
} Naming;

/* Whether a function that is named so belongs to the cause of the code that names it. */
static inline bool naming_ties(Naming naming) {
    return naming < NAMING_PERHAPS;
}

typedef struct Cause Cause;

typedef struct {
    const Name *path;
    Str name;                 /* of the file, to show */
    const FileCoverage *file; /* NULL for a header without coverage */
    const Gap *gap;           /* that keeps it from being reached; may be NULL */
    uint64_t hits;            /* of the line */
    uint32_t line;
    Naming naming;
} Caller;

typedef struct {
    const Caller *items;
    size_t count;
} Callers;

/* A gap's place in the tree of its cause, and in the review. */
typedef struct GapNode {
    Callers callers;      /* of an uncalled function: the most telling first */
    const Caller *caller; /* that ties it to its parent, or names a head; may be NULL */
    const Gap *head;      /* of its cause; perhaps itself */
    const Cause *cause;   /* NULL if no gap of the cause is listed */
    const struct AcceptedGap *accepted_by; /* NULL unless it is accepted */
    double self_percent;                   /* the function's share of the samples; NaN if unknown */
    uint64_t setting;    /* equal for gaps whose conditions one setting would meet; 0: unknown */
    uint32_t depth;      /* below the head */
    uint32_t tree_order; /* from 0 at the head; each comes just before those that it leads to */
    bool defensive;      /* it only asserts, aborts or is marked unreachable */
    bool unnamed;        /* a call would have to name its function, and nothing does */
    bool is_function; /* of the gaps that inlining gives an uncalled function, the one to count */
    bool destructor;
    bool shared;     /* other causes lead to it too */
    bool whole_file; /* it heads the cause that stands for its file */
    bool listed;
} GapNode;

typedef VECTOR(Gap *) GapPointers;

/* One thing for a reviewer to do: a gap, and the uncalled functions that it leads to. */
struct Cause {
    const Gap *head; /* it need not be listed itself */
    Gap **gaps;      /* the listed ones, in tree order; at least one */
    size_t gap_count;
    uint64_t lines, functions;
    uint64_t own_lines; /* that nothing else uncovered leads to */
    /* The first of the causes that one setting would meet together, which follow it in the list;
     * NULL if it stands alone. */
    const Cause *group;
    size_t group_size;        /* set on that first one */
    double sampled_percent;   /* of samples that passed through its code; NaN without a profile */
    double function_percent;  /* of the guard's function, where samples have no lines; else 0 */
    Str heaviest_stack;       /* of those: a line for each function, the outermost first */
    const Name *nearest_test; /* may be NULL */
    const Name *author;       /* of the latest change to its lines; NULL unless that is known */
    Str changed, age;         /* "2024-02-29" and "3 days ago" */
    bool is_new;              /* within a month */
    uint8_t lateness;         /* 1: defensive, and never sampled; 2: in test code */
};

/* A zeroed list is empty. */
typedef struct {
    Gaps found;           /* every one, minor ones too, in order of file; they never move */
    GapPointers gaps;     /* those that are listed, the most important first */
    VECTOR(Cause) causes; /* of those, likewise */
    GapPointers by_cause; /* what the causes point into */
    size_t accepted_count;
    size_t arms_left_out, minor_lines_left_out; /* what only a list with minor gaps has */
    Arenas arenas;
} GapList;

/* The number of causes, from this one on, that people read as one entry. */
static inline size_t cause_entry_size(const Cause *cause) {
    return cause->group == cause ? cause->group_size : 1;
}

static inline bool cause_is_defensive(const Cause *cause) {
    return cause->head->node->defensive && !cause->head->node->whole_file;
}

/* That of its head, or "file". */
const char *cause_kind_name(const Cause *cause);

void gap_list_free(GapList *list);

#endif
