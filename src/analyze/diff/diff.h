/* What got hotter or colder between a baseline and other runs, by the rules of perf diff. Side 0 is
 * the baseline, and every other side is compared with it alone. */
#ifndef COVLAP_ANALYZE_DIFF_DIFF_H
#define COVLAP_ANALYZE_DIFF_DIFF_H

#include "analyze/diff/options.h"
#include "analyze/pairing.h"
#include "model/table.h"

typedef enum { DIFF_PROFILES, DIFF_INSTRUMENTED, DIFF_COVERAGE, DIFF_COUNTERS } DiffKind;

typedef struct {
    const char *label;
    const Dataset *dataset;
    const char *event; /* the one to take from its profile; NULL: every event of the baseline */
} DiffInput;

typedef struct {
    DiffInput input;
    const ProfileEvent *event; /* NULL for other kinds */
    bool lacks_event;          /* then it has no values at all */
    Weight total;
    /* A module that only the baseline has, and one of this side's with the same functions. */
    const Name *old_module, *new_module;
} DiffSide;

/* Fields that are not grouped by are zero. It has no padding, so its bytes can be hashed. */
typedef struct {
    const Name *symbol;
    const Name *dso; /* a module's base name; for coverage, a source file's name */
    const Name *comm, *source;
    uint32_t source_line;
    int32_t thread;
} DiffKey;

typedef struct {
    Weight weight;
    bool present;
} DiffCell;

typedef struct Diff Diff;

typedef struct {
    DiffKey key;
    DiffCell *cells;  /* one for each side */
    const Name *file; /* where coverage puts the function; else NULL */
    uint32_t line;
    const Diff *diff; /* for ordering */
    double rank;      /* the same: where two differ, the greater comes first */
} DiffEntry;

/* One event's comparison. It borrows the options and the inputs, and must not move. */
struct Diff {
    DiffOptions *options;
    DiffKind kind;
    DiffGrouping grouping;
    NamePairing pairing;
    VECTOR(DiffSide) sides;
    VECTOR(DiffEntry) entries; /* in the order of their rows, once finished */
    Map by_key;
    Arena arena;
};

/* One for each event of the baseline; one in all for other kinds. A zeroed list is empty. */
typedef VECTOR(Diff *) Diffs;

/* The first kind that every input holds. The error says what each holds instead. */
bool diff_common_kind(const DiffInput *inputs, size_t count, DiffKind *kind, Error *error);
/* For every kind but counters. Free the list either way. */
bool diffs_build(Diffs *diffs, DiffOptions *options, DiffKind kind, const DiffInput *inputs,
                 size_t count, Notices *notices, Error *error);
void diffs_free(Diffs *diffs);

/* Sets the symbol and the module of a key, and says whether the filters let the function pass. */
bool diff_function_key(const Diff *diff, const Name *symbol, Str module, DiffKey *key);

/* The entry's index, or MAP_ABSENT. */
size_t diff_find_entry(const Diff *diff, const DiffKey *key);

/* Building: the entry's index, after adding it if it is new; one side's weights; the rows. */
size_t diff_entry(Diff *diff, const DiffKey *key);
void diff_weigh(Diff *diff, size_t side);
void diff_finish(Diff *diff);

/* In percent. A side with no weight at all gives every entry a share of 0. */
double diff_share(const DiffEntry *entry, size_t side);
/* Whether the method gives a value for this entry and side, and the value. */
bool diff_has_value(const DiffEntry *entry, size_t side);
double diff_value(const DiffEntry *entry, size_t side);
/* Whether the two sides know how many samples are behind their weights, and then whether chance
 * alone would often give a difference of this size. */
bool diff_knows_noise(const Diff *diff, size_t side);
bool diff_within_noise(const DiffEntry *entry, size_t side);
/* The same for a part of each of two totals, which must not be zero. */
bool shares_within_noise(uint64_t before, Weight base, uint64_t after, Weight other);

/* One side against the baseline, over the rows. Differences within noise are in no count. */
typedef struct {
    size_t hotter, colder, appeared, vanished;
    double moved_percent; /* half the sum of the sizes of all differences in share */
} DiffSummary;

DiffSummary diff_summary(const Diff *diff, size_t side);

/* Names an entry for people by all its keys. */
void diff_add_label(Buffer *out, const DiffEntry *entry);

#endif
