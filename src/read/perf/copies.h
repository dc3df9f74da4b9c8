/* Finds the files of a recorded program or library, and its debug information. It never asks a
 * network. Where the recording has a build id, only files with that id are given. */
#ifndef COVLAP_READ_PERF_COPIES_H
#define COVLAP_READ_PERF_COPIES_H

#include "base/arena.h"
#include "base/dwarf.h"
#include "base/elf_file.h"
#include "model/profile.h"
#include "read/reader.h"

enum { MAX_BUILD_ID_BYTES = 20 }; /* perf keeps no more of one */

typedef struct {
    const Name *module;
    const Name *id; /* in hexadecimal */
} BuildId;

/* What perf.data tells about its programs. For text, it is zeroed. */
typedef struct {
    VECTOR(BuildId) ids;
    const char *cache; /* perf's build-id cache; may be NULL */
    uint64_t finished; /* when the recording's file was last written; 0 if unknown */
    Str folder;        /* that holds that file */
    Str kernel_release;
} ProgramHints;

typedef enum {
    MODULE_PRINTED, /* a file, whose symbols perf script has looked up */
    MODULE_FILE,
    MODULE_VDSO,
    MODULE_JIT,    /* code whose compiler lists it in perf-PID.map */
    MODULE_MEMORY, /* without symbols */
    MODULE_KERNEL,
    MODULE_KERNEL_EXTRAS, /* all that the kernel loaded */
} ModuleKind;

typedef struct {
    const Name *name; /* usually a path */
    const Name *id;   /* may be NULL */
    ModuleKind kind;
    bool replaced;                   /* another file took its path during the recording */
    uint64_t code_offset, code_size; /* the part of the file that was mapped to run */
    const Name *anchor;              /* a symbol of the kernel, which shows where it was loaded */
    uint64_t anchor_address;
} RecordedModule;

typedef struct {
    const Name *path;
    bool expected; /* it has the module's name, so it is worth saying that it does not fit */
    bool named;    /* by --binary */
} Copy;

typedef struct {
    const Reading *reading;
    const ProgramHints *hints;
    RecordedModule module;
    VECTOR(Copy) list;
    size_t tried;
    TextList rejected; /* what to tell the user, in the arena */
    NoLines reason;    /* why the files so far give no lines */
    Arena arena;
    Buffer text;
} Copies;

/* The reading and the hints are borrowed. One thread at a time. */
Copies copies_of(const Reading *reading, const ProgramHints *hints, RecordedModule module);
void copies_free(Copies *copies);

/* Opens the next file that may be the recorded one; false if none is left. */
bool copies_next(Copies *copies, ElfFile *file);
/* Says why that file is of another build after all. */
void copies_reject_last(Copies *copies, const char *why);
/* The debug information for that file, or NULL. A separate file for it is left open in
 * `debug_file`, which may give symbols even then. */
DebugInfo *copies_debug_info(Copies *copies, const ElfFile *image, ElfFile *debug_file);
/* The same search, for the debug file's symbols alone. */
bool copies_have_debug_info(Copies *copies, const ElfFile *image, ElfFile *debug_file);
/* Names the files that were passed over as being of another build. */
void copies_notice_other_builds(const Copies *copies);

/* In hexadecimal; NULL for an empty id. */
const Name *build_id_name(NamePool *names, Str id);
/* Whether both are known and equal. Old versions of perf pad a short one with zeros. */
bool build_ids_match(const Name *a, const Name *b);
/* NULL if the recording has none for the module, or several. */
const Name *recorded_build_id(const ProgramHints *hints, const Name *module);
/* The folder in which perf keeps copies of recorded programs, or NULL. */
const char *build_id_cache(Arena *arena);
/* Replaces the buffer's contents with FOLDER/.build-id/XX/REST, followed by the suffix. */
const char *build_id_path(Buffer *out, const char *folder, const Name *id, const char *suffix);

#endif
