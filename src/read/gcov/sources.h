/* The source files that one object's notes name, numbered from 0. Spellings that normalise alike
 * are one file, as they are for gcov. */
#ifndef COVLAP_READ_GCOV_SOURCES_H
#define COVLAP_READ_GCOV_SOURCES_H

#include "base/buffer.h"
#include "base/map.h"
#include "read/reader.h"

typedef struct {
    const Name *path; /* joined to the compile directory */
    bool kept;        /* false for a system header that is to be left out */
} ObjectSource;

typedef struct {
    const Name *text;
    uint32_t source;
} SourceSpelling;

/* Start one as (ObjectSources){.reading = ...}. */
typedef struct {
    const Reading *reading;
    const Name *compile_dir; /* NULL: not recorded, so it is guessed from where the notes lie */
    const Name *original;    /* where the notes lay, if they are a copy */
    VECTOR(ObjectSource) files;
    VECTOR(SourceSpelling) spellings;
    Map spelling_by_hash, file_by_normal_path;
    SourceSpelling latest;
} ObjectSources;

uint32_t object_source_look_up(ObjectSources *sources, Str spelling);

/* The notes repeat a file's name for every block, so the latest is tried first. */
static inline uint32_t object_source(ObjectSources *sources, Str spelling) {
    return sources->latest.text != NULL && str_equal(name_str(sources->latest.text), spelling)
               ? sources->latest.source
               : object_source_look_up(sources, spelling);
}

void object_sources_free(ObjectSources *sources);

#endif
