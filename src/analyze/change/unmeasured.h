/* Code that a change's figures ought to hold and do not. Each kind gets a notice, which fails the
 * gates that it would otherwise slip through. */
#ifndef COVLAP_ANALYZE_CHANGE_UNMEASURED_H
#define COVLAP_ANALYZE_CHANGE_UNMEASURED_H

#include "analyze/change/changed_source.h"

/* `source` is NULL if neither the patch nor the baseline gave a reason to read it. */
void unmeasured_check_file(const Pairing *pairing, const FilePair *pair,
                           const ChangedSource *source, const FileChange *file, Change *change);
/* After the last file. `scratch` is for reading sources. */
void unmeasured_finish(const Pairing *pairing, ChangedSource *scratch, Change *change);

#endif
