/* A work tree and its build at the moment when tests ran, reduced to hashes. Two of them are enough
 * to tell which tests a change can affect. */
#ifndef COVLAP_ANALYZE_AFFECTED_SNAPSHOT_H
#define COVLAP_ANALYZE_AFFECTED_SNAPSHOT_H

#include "base/arena.h"
#include "base/map.h"
#include "source/fingerprint.h"

/* The hash of a file's portable path, which is the same in every checkout. */
typedef uint64_t FileId;
typedef VECTOR(FileId) FileIds;

typedef enum {
    ENTRY_TRACKED,   /* a file that git does not ignore */
    ENTRY_GENERATED, /* a source that it does */
    ENTRY_OUTPUT,    /* a file that a measured program may have written during the build */
    ENTRY_SETTINGS,  /* the build system's record of compilers and flags */
    ENTRY_RULES,     /* the compiler's lists of what it read */
    ENTRY_NOTES,     /* .gcno */
    ENTRY_BINARY,    /* an ELF object, library or program */
} EntryKind;

enum {
    BINARY_LINKED = 1,
    BINARY_MEASURED = 2,    /* it has counters, and is no part of the build's own machinery */
    BINARY_OPTIMISED = 4,   /* so that gcov's counters miss some calls */
    BINARY_HAS_MAPPING = 8, /* LLVM's; it is then its own only unit */
    /* clang's: a function that an exception or exit() leaves early may have no count. */
    NOTES_NEED_RETURNS = 16,
    BINARY_UNWATCHED = 32, /* static or stripped, so the loss of its counts goes unseen */
};

/* A function with counters, in a unit: an object's notes, or a program's LLVM mapping. */
typedef struct {
    uint64_t number, checksum; /* by which stored counts know it */
    uint64_t symbol;           /* a hash, without the serial number */
    uint64_t shape;            /* counts fit any function of the same shape */
    FileId file;
    uint32_t line;
    /* Catch2 and doctest number their cases' functions in the order of the file. 0: none. */
    uint32_t serial : 30;
    uint32_t may_miss_calls : 1; /* no counter stands at its entry */
    uint32_t initialises : 1;    /* the compiler made it to construct a file's globals */
} UnitFunction;

typedef struct {
    FileId id;
    uint64_t status;   /* a hash of what stat says, which any write changes */
    uint64_t modified; /* in nanoseconds */
    uint64_t content;  /* for a binary: its code, constants and variables */
    uint64_t code;     /* a binary's, less the strings, which may hold the checkout's path */
    uint64_t sizes;    /* of its functions, which line numbers do not change */
    uint64_t compiler; /* versions and flags, as far as it records them */
    uint64_t stamp;    /* of notes; for a mapping, the hash of its names */
    uint64_t start_up; /* the size of its list of functions to call before main */
    uint32_t kind, flags;
} EntryFacts;

/* The vectors are borrowed, and never grow. */
typedef struct {
    EntryFacts facts;
    Str path; /* portable */
    Items items;
    Str titles; /* of its items; for a mapping, the build id */
    /* Of a source, those of its items. Of a linked binary, the identifiers in its symbols, the
     * names of its sources, and exported_word of each function that it gives to shared libraries.
     */
    WordHashes words;
    VECTOR(UnitFunction) functions;
    /* Of a linked binary, its notes. Of rules, for each: its length, its target, its main source (0
     * for a Rust library, whose users cannot be told) and all the files that it read. */
    FileIds links;
} Entry;

enum { RULE_LENGTH, RULE_TARGET, RULE_MAIN, RULE_FILES };

static inline uint32_t exported_word(uint32_t word) {
    return word ^ 8;
}

/* A zeroed one is empty. */
typedef struct {
    uint64_t place; /* a hash of where the root and the build lay */
    VECTOR(Entry) entries;
    Map by_id;
    Arena arena;
} Snapshot;

static inline const Entry *snapshot_find(const Snapshot *snapshot, FileId id) {
    size_t index = map_get(&snapshot->by_id, id);
    return index == MAP_ABSENT ? NULL : &snapshot->entries.items[index];
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return (hash ^ hash >> 29) + 1;
}

#endif
