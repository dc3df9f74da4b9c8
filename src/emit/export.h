/* Formats that write a whole dataset for other programs. */
#ifndef COVLAP_EMIT_EXPORT_H
#define COVLAP_EMIT_EXPORT_H

#include <time.h>

#include "base/buffer.h"
#include "base/notice.h"
#include "base/parallel.h"
#include "model/dataset.h"

typedef struct {
    const Dataset *dataset;
    const char *path; /* NULL: standard output */
    Str root;
    time_t date;
    Workers workers;
    Notices *notices;
    const char *event;   /* of a profile; NULL: its first */
    uint64_t split_size; /* 0: one file */
    bool relative;       /* names from the root in place of absolute paths */
    bool tests;          /* a section for each of FileCoverage.tests */
    bool fold_instances;
} Export;

typedef struct {
    const char *name;
    bool needs_profile; /* otherwise it needs coverage */
    /* Replaces the file atomically. */
    bool (*write)(const Export *export, Error *error);
} ExportFormat;

/* NULL past the last one, and if there is no such format. */
const ExportFormat *export_format_at(size_t index);
const ExportFormat *export_format_named(Str name);
/* Fails if the dataset lacks the kind of data that the format holds. */
bool export_write(const ExportFormat *format, const Export *export, Error *error);

/* Whether an earlier split export to `path` left a further file, counted from 1; `name` gets its
 * path. */
bool export_has_part(Buffer *name, const char *path, size_t index);

/* Whether a notice would fail a gate on this coverage. The formats that are meant for shards and
 * baselines record that, so that they fail a later gate too. */
bool export_is_incomplete(const Export *export);

/* For formats that hold branches only as "k of n" on a line: raises a notice if there are arms on
 * lines with no record, which they have to drop. */
void export_notice_stray_branches(const Export *export);

#endif
