/* The rows of a file's function table. The instances of one template fold into one row, and so do
 * the variants of a constructor or destructor. */
#ifndef COVLAP_EMIT_PAGES_FUNCTION_ROWS_H
#define COVLAP_EMIT_PAGES_FUNCTION_ROWS_H

#include "emit/site/page_writer.h"

typedef struct {
    Str name;
    Str symbol; /* empty if it is the name */
    uint64_t hits;
    bool called;
    uint32_t variants, uncalled_variants; /* the second is 0 unless some were called */
    const FunctionCount *function;
    uint64_t family; /* a hash of what its name shares with the other instances */
    bool is_variant; /* of a constructor or destructor for which another instance stands */
} Instance;

typedef struct {
    Instance first;    /* for a fold: a name for all, and the sum of their hits */
    Str instance_name; /* of a template's only instance */
    uint32_t line;
    size_t index, count; /* in the file's functions; after `count` come their other variants */
    size_t variant_count;
    uint64_t instance_count;
    uint32_t uncalled;
    bool folded;
    Str share, instances_url, cause_url;
    uint64_t cause_rank, risk;
    uint32_t complexity;
    Structs rates, instances;
} FunctionRow;

extern const Shape instance_shape, function_row_shape;

typedef struct {
    PageWriter *writer;
    const SiteFile *file;
    const Records *records;
    unsigned metrics;
    Map share_by_symbol;
    Instance *instances; /* in the order of the records, then sorted within each row */
    FunctionRow *rows;
    size_t row_count;
} FunctionTable;

/* The rows are in order of line. The caller frees `rows`; the rest is in the writer's arena. */
FunctionTable function_table_build(PageWriter *writer, SiteFile *file);

/* For listing inside the row: short names get their parameters. */
Structs function_row_instances(const FunctionTable *table, const FunctionRow *row);

#endif
