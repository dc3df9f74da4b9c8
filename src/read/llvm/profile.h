/* LLVM's instrumented profiles: raw, as a program writes them, or indexed by llvm-profdata. */
#ifndef COVLAP_READ_LLVM_PROFILE_H
#define COVLAP_READ_LLVM_PROFILE_H

#include "base/error.h"
#include "base/str.h"
#include "base/vector.h"

typedef struct {
    uint64_t name, hash; /* name_reference of its name; the hash of its control flow */
    Str counters;        /* 8 bytes each */
    Str bitmap;          /* of MC/DC test vectors */
    Str text;            /* its name; only in an indexed profile */
    uint64_t address;    /* by which values name it; only in a raw profile */
} ProfiledFunction;

typedef struct {
    size_t function; /* its index */
    Str bytes;       /* from the number of kinds on; empty if the profile left them out */
} ProfiledValues;

/* It borrows from the file's bytes. */
typedef struct {
    bool indexed;
    bool wide_bitmaps; /* each of their bytes takes 8 */
    bool ir_level;
    bool has_tables;       /* a raw one whose values name virtual tables */
    bool vectors_by_value; /* MC/DC as LLVM 18 numbered it */
    Str build_id;          /* may be empty */
    Str names;             /* of a raw one: chunks, as in its program */
    uint64_t names_hash;   /* of those; a stored test keeps only this */
    VECTOR(ProfiledFunction) functions;
    VECTOR(ProfiledValues) values; /* of the functions that have sites, in order */
    char *widened;                 /* owned: the counters, if the file has a single byte for each */
} LlvmProfile;

typedef VECTOR(LlvmProfile) LlvmProfiles;

typedef enum { PROFILE_READ, PROFILE_UNKNOWN, PROFILE_DAMAGED } ProfileOutcome;

bool llvm_profile_recognise(Str head);
/* Appends the profiles of one file, which messages call `name`. Unless they are read, the error
 * says why not. */
ProfileOutcome llvm_profiles_parse(Str bytes, const char *name, LlvmProfiles *profiles,
                                   Error *error);
void llvm_profiles_free(LlvmProfiles *profiles);

#endif
