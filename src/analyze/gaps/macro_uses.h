/* LLVM counts the lines of a macro's definition. Where no use of it ran, the reason lies at a use,
 * which may be in another file. */
#ifndef COVLAP_ANALYZE_GAPS_MACRO_USES_H
#define COVLAP_ANALYZE_GAPS_MACRO_USES_H

#include "analyze/gaps/gather.h"

typedef struct {
    uint64_t name; /* a hash */
    uint32_t gap;  /* among the file's */
    bool is_own;   /* the file defines such a macro */
} NameInGap;

/* Of one file. A zeroed one is empty. */
typedef struct {
    VECTOR(NameInGap) defined; /* in gaps that have no guard */
    VECTOR(NameInGap) used;    /* each word once, in a gap with a condition if any has it */
    size_t first_gap;          /* for the caller to set: where the file's gaps start among all */
} MacroUses;

void macro_uses_read(MacroUses *uses, const Gathering *gathering);
/* Gives such gaps their Gap.used_in, and its guard if that has a condition. Frees the uses. */
void macro_uses_tie(MacroUses *files, size_t count, Gap *gaps);

#endif
