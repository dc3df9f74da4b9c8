/* Expands the operands (files, folders, "-" and "@LIST") into the files to read. */
#ifndef COVLAP_READ_DISCOVER_H
#define COVLAP_READ_DISCOVER_H

#include "base/parallel.h"
#include "read/reader.h"

typedef enum {
    FOUND_NAMED,           /* an operand: it must be readable */
    FOUND_COMPILED,        /* compiler notes */
    FOUND_SEARCHED,        /* by its suffix: it may turn out to be something else */
    FOUND_BESIDE_COMPILED, /* likewise, but in a build tree, so it is only mentioned */
} FoundHow;

typedef struct {
    FoundHow how;
    const InputFormat *format; /* if its name settles that; usually NULL */
    const Name *path;
    const Name
        *counters; /* for compiler notes: a .gcda, or NULL. Notes repeat for each they have */
    /* The file, or for compiler data the operand: it names a test by default. NULL for notes that
     * only --notes led to, which are no test. */
    const Name *run;
    uint64_t size, identity; /* the second is that of its counters, if it has some */
    const char *left_out;    /* why it is not to be read; usually NULL */
} FoundInput;

typedef VECTOR(FoundInput) FoundInputs;

typedef struct {
    const ReadOptions *options;
    NamePool *names;
    Notices *notices;
    /* The files that the command will replace. A search never reads them. The first `sum_outputs`
     * keep all that the inputs held, so only they may be named as inputs. */
    TextList outputs;
    size_t sum_outputs;
    Workers workers;
} Discovery;

/* A file that CMake, Meson or Autoconf made to try the compiler. */
bool is_build_probe(Str path);

/* The largest come first, so that threads finish together; the order of the operands is lost. */
bool discover_inputs(const Discovery *discovery, const char *const *operands, size_t count,
                     FoundInputs *found, FoundPrograms *programs, Error *error);

/* Appends the programs and libraries under a folder that have LLVM's coverage mapping, and the
 * object files that none of them holds. It is in llvm/find_programs.c. */
bool discover_programs(const char *folder, NamePool *names, unsigned jobs, FoundPrograms *programs,
                       Error *error);

#endif
