/* Counts at sites within functions, as an LLVM sample profile has them: a tree of records for each
 * function, in which a child is a callee that was inlined. Overlap measures other kinds of input by
 * putting them in this form. */
#ifndef COVLAP_MODEL_SITE_PROFILE_H
#define COVLAP_MODEL_SITE_PROFILE_H

#include "model/dataset.h"

#define SITE_NO_PARENT UINT32_MAX

/* Lines from the start of the record's function, modulo 65536; or a probe's number. */
typedef struct {
    uint32_t offset, discriminator;
} SiteLocation;

/* Key: record, location. */
typedef struct {
    uint64_t count;
    SiteLocation at;
    uint32_t record;
} SiteBlock;

/* Key: parent, location, symbol, scope. */
typedef struct {
    const Name *symbol;
    /* What else tells a function apart: its whole calling context, "main:3 @ f:2.1 @ g", in a
     * context-sensitive profile; otherwise its source file. May be NULL. */
    const Name *scope;
    SiteLocation at; /* of the call, in the parent */
    uint32_t parent; /* an earlier record, or SITE_NO_PARENT for a function */
    uint32_t first_child, child_count;
    uint32_t first_block, block_count;
    bool duplicated; /* its counts are also in the callee's own function */
    bool restated; /* while building: `duplicated` replaces what earlier repeats said, as in LLVM */
} SiteRecord;

/* While it is built, keys may repeat and the ranges in the records mean nothing. Once finished,
 * keys are unique and in order, so the functions come first. Readers keep the depth of a tree
 * within LIMIT_NESTING. */
struct SiteProfile {
    VECTOR(SiteRecord) records;
    VECTOR(SiteBlock) blocks;
    size_t function_count;
    size_t finished_size; /* records and blocks at the last finish */
    bool context_sensitive, probe_based;
};

SiteProfile *site_profile_new(void);
/* Returns the record's index. */
uint32_t site_profile_add_record(SiteProfile *profile, SiteRecord record);
uint32_t site_profile_add_function(SiteProfile *profile, const Name *symbol, const Name *scope);
/* Whether more would not fit the 32-bit indices. */
bool site_profile_is_full(const SiteProfile *profile);

static inline void site_profile_add_count(SiteProfile *profile, uint32_t record, SiteLocation at,
                                          uint64_t count) {
    VECTOR_PUSH(&profile->blocks, (SiteBlock){count, at, record});
}

int site_location_compare(SiteLocation a, SiteLocation b);
/* By key, but for the parent. */
int site_record_compare(const SiteRecord *a, const SiteRecord *b);

/* A finished copy in which all the contexts of a function are one. */
SiteProfile *site_profile_without_contexts(const SiteProfile *profile);

#endif
