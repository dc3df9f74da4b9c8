/* The stacks that an LLVM sample profile implies: a context's callers, then the inlined callees. */
#ifndef COVLAP_MODEL_SITE_STACKS_H
#define COVLAP_MODEL_SITE_STACKS_H

#include "model/site_profile.h"

#define SITE_CONTEXT_SEPARATOR STR(" @ ")

/* Takes the outermost "NAME:LOCATION" off a context. False once only its last function is left. */
bool site_context_next_caller(Str *context, Str *caller);

/* The result has one event, "samples", and is not finished. `sites` must be. */
Profile *site_profile_stacks(const SiteProfile *sites, NamePool *names);

#endif
