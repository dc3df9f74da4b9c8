/* Oddities that do not stop a run, grouped by cause. The result does not depend on the order in
 * which threads report them. */
#ifndef COVLAP_BASE_NOTICE_H
#define COVLAP_BASE_NOTICE_H

#include "base/vector.h"

#include <stdbool.h>

/* What a notice does besides being printed. `--allow ID` lifts all of it. */
enum {
    NOTICE_ODD = 0,                     /* --strict makes it fatal */
    NOTICE_EXPECTED = 1 << 0,           /* covlap did it on purpose, so --strict lets it pass */
    NOTICE_FAILS_GATES = 1 << 1,        /* coverage is stale, cut short or missing */
    NOTICE_FAILS_CHANGE_GATES = 1 << 2, /* the diff does not fit the coverage */
    NOTICE_FAILS_PATCH_GATES = 1 << 3,  /* added code has no counts */
    NOTICE_FAILS_LOST_GATES = 1 << 4,   /* code has counts in only one of the two runs */
    NOTICE_FAILS_TOTAL_GATES = 1 << 5,  /* code that never ran may be missing from the totals */
    NOTICE_FAILS_GROWTH_GATE = 1 << 6,  /* samples or counters are cut short or missing */
    NOTICE_UNPRINTED = 1 << 7,          /* nearly every run has it, so only the Inputs page does */
};

/* A static constant, defined where it is raised. */
typedef struct {
    const char *id;     /* unique and stable: "stale-data" */
    const char *cause;  /* "counter files are from another build; their counts are not used" */
    const char *remedy; /* "run the tests again"; NULL makes an expected one a single line */
    unsigned flags;
} NoticeKind;

static inline bool notice_is_expected(const NoticeKind *kind) {
    return kind->flags & NOTICE_EXPECTED;
}

enum { NOTICE_EXAMPLES = 20 };

typedef struct {
    const NoticeKind *kind;
    size_t count;
    size_t baseline_count;           /* the part of `count` that is about the baseline */
    char *examples[NOTICE_EXAMPLES]; /* the first distinct ones in byte order */
    size_t example_count;
} Notice;

typedef VECTOR(Notice) NoticeList;
typedef struct Notices Notices;

Notices *notices_new(void);
/* An empty one that drops what `other` drops. */
Notices *notices_new_like(const Notices *other);
void notices_free(Notices *notices);

/* The id of every kind, which the build collects from the sources. */
extern const char *const notice_ids[];
extern const size_t notice_id_count;

/* From now on, notices with this id, which is borrowed, are dropped. */
void notices_allow(Notices *notices, const char *id);
bool notices_allowed(const Notices *notices, const NoticeKind *kind);

/* Records `count` occurrences (0 does nothing) and one example, which names the input. It takes a
 * lock: count in a loop, and report once. */
PRINTF_LIKE(4)
void notices_add(Notices *notices, const NoticeKind *kind, size_t count, const char *example, ...);
/* Moves everything in `from` to `into`. */
void notices_absorb(Notices *into, Notices *from);
/* The same for what a baseline raised in notices_new_like(into); the examples then say so. */
void notices_absorb_baseline(Notices *into, Notices *from);

/* Ordered by id. Valid until the next notice is added. */
const NoticeList *notices_list(const Notices *notices);

#endif
