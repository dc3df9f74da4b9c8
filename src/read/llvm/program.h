/* The coverage mapping in an ELF program, library or object file. */
#ifndef COVLAP_READ_LLVM_PROGRAM_H
#define COVLAP_READ_LLVM_PROGRAM_H

#include "base/arena.h"
#include "base/elf_file.h"
#include "base/name.h"
#include "base/vector.h"

#include "read/llvm/profile.h"

/* The source files of one translation unit. */
typedef struct {
    const Name **paths;
    bool *is_system;
    size_t count;
} UnitFiles;

typedef struct LlvmProgram LlvmProgram;

typedef struct {
    uint64_t name, hash; /* as in a profile */
    uint64_t files_key;  /* the same for functions with the same list of files */
    Str mapping;
    const UnitFiles *files;
    const LlvmProgram *program;
    const Name *path; /* of its own file */
    bool in_system;   /* it has code only in system headers */
    /* A unit that never uses an inline function still lists it, as one region without a counter. */
    bool is_placeholder;
    uint32_t shared; /* for the program's user */
} MappedFunction;

struct LlvmProgram {
    const Name *path;
    bool named;               /* by the user, and not just found */
    bool ran;                 /* a raw profile is its own; set by whoever matches them */
    bool unlinked;            /* an object file or a static library */
    bool runs_while_building; /* a build script or procedural macro of Cargo's */
    uint64_t modified;
    ElfFile elf;
    const Name *build_id; /* may be NULL */
    Str names;
    Str unloaded_names; /* with -profile-correlate=binary */
    uint64_t names_hash;
    bool since_llvm_18;
    bool folds_halves; /* from LLVM 20 on, an arm without a counter is no arm */
    VECTOR(MappedFunction) functions;
    Arena arena;
};

typedef enum { MAPPING_NONE, MAPPING_KNOWN, MAPPING_UNKNOWN } MappingVersion;

/* Whether the file has a mapping. An object file or static library that the user `named` is to
 * get the counts of whichever program linked it, which is left to LLVM's tools. */
MappingVersion llvm_program_probe(const char *path, bool named);
typedef VECTOR(uint64_t) UnitKeys;
/* Appends a hash of each of its translation units. */
void llvm_program_list_units(const char *path, UnitKeys *units);
/* Fills one that has only its first two members. Close it whatever the result. */
bool llvm_program_open(LlvmProgram *program, NamePool *names, Error *error);
void llvm_program_close(LlvmProgram *program);

/* False only if build ids show that it wrote none of the profiles. */
bool llvm_program_may_own(const char *path, const LlvmProfiles *profiles);

/* Appends a small file with all that covlap reads of the program at `path`. */
bool llvm_program_extract(const char *path, Buffer *out, Error *error);

/* Whether two records put the same regions on the same lines. */
bool llvm_mapping_is_same(const MappedFunction *a, const MappedFunction *b);
/* Equal for those that do. */
uint64_t llvm_mapping_hash(const MappedFunction *function);

typedef struct {
    uint64_t first, last;
} BodyLines;

/* Of its first region: the body in C, and the signature in Rust. */
BodyLines llvm_mapping_lines(const MappedFunction *function);

/* "PATH: byte OFFSET: WHAT", for a place in its bytes. Always false. */
bool llvm_program_damaged(const LlvmProgram *program, const char *at, const char *what,
                          Error *error);

#endif
