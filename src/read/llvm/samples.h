/* LLVM's sample profiles, as sites. */
#ifndef COVLAP_READ_LLVM_SAMPLES_H
#define COVLAP_READ_LLVM_SAMPLES_H

#include "model/site_profile.h"
#include "read/llvm/profile.h"
#include "read/reader.h"

enum { SAMPLE_MAX_OFFSET = 65535 };

bool llvm_samples_recognise(Str head);
/* Adds a binary profile's records. It is unknown if it has contexts, probes or hashed names. */
ProfileOutcome llvm_samples_parse(const Reading *reading, Str bytes, SiteProfile *sites,
                                  Error *error);
/* Takes the sites, of a binary profile or of text, and gives them to the sink. */
bool llvm_samples_deliver(const Reading *reading, SiteProfile *sites, Error *error);

#endif
