/* The differential flame graph: each run's stacks, coloured by how their shares changed. */
#ifndef COVLAP_EMIT_PAGES_DIFF_FLAME_H
#define COVLAP_EMIT_PAGES_DIFF_FLAME_H

#include "emit/pages/diff_links.h"

/* The values of {{#key}}{{>diff-flame.html}}{{/key}}, or NULL if the inputs have no
 * stacks of one event. Nothing of the inputs is borrowed. */
const Value *diff_flame(DiffLinks *links, const Diff *diff, size_t side);

#endif
