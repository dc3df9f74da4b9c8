/* What a comparison of runs is asked to do. */
#ifndef COVLAP_ANALYZE_DIFF_OPTIONS_H
#define COVLAP_ANALYZE_DIFF_OPTIONS_H

#include "base/error.h"
#include "base/map.h"
#include "base/name.h"
#include "base/notice.h"

typedef enum { DIFF_DELTA_ABS, DIFF_DELTA, DIFF_RATIO, DIFF_WEIGHTED, DIFF_CYCLES } DiffMethod;

typedef enum { DIFF_BY_DSO, DIFF_BY_SYMBOL, DIFF_BY_COMM, DIFF_BY_PID, DIFF_BY_SRCLINE } DiffField;
enum { DIFF_FIELD_COUNT = DIFF_BY_SRCLINE + 1 };

typedef struct {
    DiffField fields[DIFF_FIELD_COUNT];
    size_t count;
} DiffGrouping;

typedef struct {
    const Name *name;
    bool used;
} WantedName;

/* Exact names. A zeroed one lets everything pass. */
typedef struct {
    VECTOR(WantedName) wanted;
    Map by_name;
} NameFilter;

/* Start with a zeroed one, and set `names` and `order`. */
typedef struct {
    NamePool *names;
    DiffMethod method;
    int64_t baseline_factor, other_factor; /* of DIFF_WEIGHTED */
    DiffGrouping grouping;                 /* empty: by module, where that is known, and symbol */
    size_t order;                          /* the input whose values order the rows */
    bool inclusive;
    bool baseline_only;
    bool relative; /* totals cover only what passes the filters */
    NameFilter dsos, comms, symbols;
} DiffOptions;

/* The arguments of perf diff's -c and -s. */
bool diff_parse_method(DiffOptions *options, Str text, Error *error);
bool diff_parse_grouping(DiffGrouping *grouping, Str text, Error *error);
bool diff_groups_by(const DiffGrouping *grouping, DiffField field);

static inline bool diff_compares_shares(const DiffOptions *options) {
    return options->method == DIFF_DELTA || options->method == DIFF_DELTA_ABS;
}

void name_filter_add(NameFilter *filter, NamePool *names, Str name);
/* Splits at commas, but not at those that a demangler puts between arguments. */
void name_filter_add_list(NameFilter *filter, NamePool *names, Str list);
/* Also remembers that the name was of use. */
bool name_filter_passes(NameFilter *filter, NamePool *names, Str name);

void diff_report_unused_filters(const DiffOptions *options, Notices *notices);
void diff_options_free(DiffOptions *options);

#endif
