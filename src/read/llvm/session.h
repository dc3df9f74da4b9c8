/* LLVM coverage from all of a run's inputs together: profiles are summed as they are read, and
 * meet their programs once the last has been. */
#ifndef COVLAP_READ_LLVM_SESSION_H
#define COVLAP_READ_LLVM_SESSION_H

#include "read/llvm/profile.h"
#include "read/reader.h"

/* The steps of llvm_profile_data_format. */
void *llvm_session_open(const Reading *reading, const FoundPrograms *programs);
bool llvm_session_close(void *state, Reading *reading, bool finish, Error *error);

/* Any thread may call the rest, for a reading of any format. */
bool llvm_session_has_programs(const Reading *reading);
/* The options, or a program's version, ask for LLVM's own tools. */
bool llvm_session_needs_tools(const Reading *reading);
/* Does nothing unless the file is a program with a mapping that covlap knows. */
void llvm_session_add_program(const Reading *reading, const Name *path);
void llvm_session_add_profiles(const Reading *reading, const LlvmProfiles *profiles,
                               const Name *test);
/* From one thread, once all profiles are in. `names` has each test's last name at the index that
 * `indices` gives for its first. */
void llvm_session_rename_tests(const Reading *reading, const Map *indices,
                               const Name *const *names);

/* Hands the input, whose bytes these are, to the tools. */
bool llvm_session_use_tools(Reading *reading, Str bytes, Error *error);

#endif
