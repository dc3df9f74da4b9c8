/* Oddities that do not stop a run, grouped by cause. The result does not depend on the order in
 * which threads report them. */
#ifndef COVLAP_BASE_NOTICE_H
#define COVLAP_BASE_NOTICE_H

#include "base/vector.h"

#include <stdbool.h>

/* A static constant, defined where it is raised. */
typedef struct {
    const char *id;     /* unique and stable: "stale-data" */
    const char *cause;  /* "counter files are from another build; their counts are not used" */
    const char *remedy; /* "run the tests again"; NULL makes an expected one a single line */
    bool expected;      /* says what covlap did on purpose, so --strict lets it pass */
} NoticeKind;

enum { NOTICE_EXAMPLES = 20 };

typedef struct {
    const NoticeKind *kind;
    size_t count;
    char *examples[NOTICE_EXAMPLES]; /* the first distinct ones in byte order */
    size_t example_count;
} Notice;

typedef VECTOR(Notice) NoticeList;
typedef struct Notices Notices;

Notices *notices_new(void);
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

/* Ordered by id. Valid until the next notice is added. */
const NoticeList *notices_list(const Notices *notices);

#endif
