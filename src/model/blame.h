/* Who last changed each line of the coverage's files, and when. */
#ifndef COVLAP_MODEL_BLAME_H
#define COVLAP_MODEL_BLAME_H

#include "model/coverage.h"

/* Lines from `line` up to the next of these, all of one commit. */
typedef struct {
    const Name *author; /* a name, never an address */
    int64_t time;       /* seconds since 1970; BLAME_UNKNOWN where history does not say */
    uint32_t line;
} Authored;

#define BLAME_UNKNOWN INT64_MIN
#define BLAME_UNCOMMITTED INT64_MAX

typedef VECTOR(Authored) AuthoredLines;

/* A zeroed one means that nobody asked. */
typedef struct {
    const Coverage *coverage;
    AuthoredLines *files; /* for each of the coverage's; ordered, never empty, and from line 1 on */
    int64_t now;
} Blame;

static inline const AuthoredLines *blame_of_file(const Blame *blame, const FileCoverage *file) {
    return &blame->files[file - blame->coverage->files.items];
}

static inline const Authored *blame_of_line(const Blame *blame, const FileCoverage *file,
                                            uint32_t line) {
    const AuthoredLines *all = blame_of_file(blame, file);
    return &all->items[GREATER(FIRST_FROM(Authored, all, line + 1), 1) - 1];
}

static inline void blame_free(Blame *blame) {
    for (size_t i = 0; blame->files && i < blame->coverage->files.count; i++)
        VECTOR_FREE(&blame->files[i]);
    free(blame->files);
}

#endif
