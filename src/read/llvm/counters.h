/* Profiles without their programs, for comparing runs. */
#ifndef COVLAP_READ_LLVM_COUNTERS_H
#define COVLAP_READ_LLVM_COUNTERS_H

#include "read/llvm/profile.h"
#include "read/reader.h"

/* Gives the sink an InstrProfile. The profiles have no value data. */
bool llvm_counters_deliver(const Reading *reading, const LlvmProfiles *profiles, Error *error);

#endif
