/* What the model's headers promise about a loaded dataset, as one check. */
#ifndef COVLAP_MODEL_INVARIANTS_H
#define COVLAP_MODEL_INVARIANTS_H

#include "model/dataset.h"

/* The first promise that is broken, in static words; NULL if all hold. */
const char *dataset_broken_invariant(const Dataset *dataset);

#endif
