/* Finds the file of a recorded program or library, and its debug information, and gives sampled
 * addresses their lines. A file is used only if it is the one that ran: by its build id where the
 * recording has one, and else if every sampled symbol lies in it where the recording says. */
#ifndef COVLAP_READ_PERF_PROGRAM_H
#define COVLAP_READ_PERF_PROGRAM_H

#include "base/arena.h"
#include "base/dwarf.h"
#include "model/profile.h"
#include "read/reader.h"

typedef struct {
    const Name *module;
    const Name *id; /* in hexadecimal */
} BuildId;

/* Where to look, beyond the recorded path and --binary. Text has neither. */
typedef struct {
    VECTOR(BuildId) ids;
    const char *cache; /* perf's build-id cache; may be NULL */
} ProgramHints;

typedef struct {
    const Name *symbol; /* NULL if the frame has none, or no offset from it */
    uint64_t address;   /* as perf prints it: in the file, or at run time */
    uint64_t offset;
    bool is_return; /* so the call lies just before it */
    bool guessed;   /* the frame named no module, and may be in another */
} SampledAddress;

typedef struct Program Program;

/* The reading and the hints are borrowed. One thread at a time. */
Program *program_new(const Reading *reading, const ProgramHints *hints, const Name *module);
void program_free(Program *program);

/* Addresses are numbered in the order in which they are added. */
void program_add(Program *program, const SampledAddress *addresses, size_t count);
/* Once all are added: an address's frames, outermost first, or NULL. */
const DebugFrame *program_frames(const Program *program, size_t address, size_t *count);
/* Once all are added: whether a file gave lines, and else why not. */
bool program_has_lines(const Program *program, NoLines *reason);
/* Names the files that were passed over as being of another build. */
void program_notice_other_builds(const Program *program);

/* A file's build id in hexadecimal, or NULL. `has_code` is false for a separate debug file. */
const Name *build_id_of_file(const char *path, NamePool *names, bool *has_code);
/* Replaces the buffer's contents with FOLDER/.build-id/XX/REST, followed by the suffix. */
const char *build_id_path(Buffer *out, const char *folder, const Name *id, const char *suffix);

#endif
