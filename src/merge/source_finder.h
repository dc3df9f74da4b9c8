/* Turns the paths that inputs spell into files on this machine, and is the one place that reads
 * source text. Any thread may use it. docs/counting.md describes the order of the attempts. */
#ifndef COVLAP_MERGE_SOURCE_FINDER_H
#define COVLAP_MERGE_SOURCE_FINDER_H

#include "base/error.h"
#include "merge/source_policy.h"
#include "model/coverage.h"
#include "model/source.h"

/* Where `covlap test` builds. It may compile links there, in place of the sources themselves. */
#define BUILD_FOLDER "coverage-build"

typedef struct SourceFinder SourceFinder;

typedef struct {
    const Name *root;     /* absolute and normalised */
    TextList source_dirs; /* as typed */
    TextList path_maps;   /* OLD=NEW */
    bool confine;
} SourceRules;

typedef enum {
    PATH_MISSING,
    PATH_FOUND,
    PATH_BY_SUFFIX,
    PATH_AMBIGUOUS, /* several files fit equally well, and none was picked */
} PathOutcome;

typedef struct {
    PathOutcome outcome;
    const Name *given; /* normalised and mapped */
    const Name *path;  /* the file; the same as `given` if there is none */
} ResolvedPath;

SourceFinder *source_finder_new(NamePool *names, const SourceRules *rules, Error *error);
void source_finder_free(SourceFinder *finder);

/* The absolute folder of an input; NULL for standard input. */
const Name *source_folder_of(const SourceFinder *finder, const Name *input);
/* Makes a report's relative path absolute if it leads to a file from the report's folder or one
 * above it, and no path map or source folder places it. Any other path comes back as it is. */
const Name *source_anchor(SourceFinder *finder, const Name *folder, const Name *path);

/* Without `search` the path is only normalised and mapped. */
ResolvedPath source_resolve(SourceFinder *finder, Str spelled, bool search);
SourceAccess source_access(const SourceFinder *finder, const Name *path);
/* Replaces the buffer's contents, whatever source_access says. It is for reading markers: text that
 * may reach an output comes from the provider, which loads only what may be shown. */
bool source_read(const SourceFinder *finder, const Name *path, Buffer *bytes, Error *error);

/* For one thread. Set the first three. */
typedef struct {
    const SourceFinder *finder;
    const Coverage *coverage;
    uint64_t fingerprinted; /* stored tests know better of what was touched after this; 0: never */
    bool has_looked, has_older_source;
} SourceAges;

/* Whether a source is newer than its build while some other source is not. A checkout after the
 * build makes all of them newer, though not what the build generated. */
bool source_is_edited(SourceAges *ages, const FileCoverage *file);

SourceProvider source_finder_provider(SourceFinder *finder);

#endif
