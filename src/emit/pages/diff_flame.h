/* The differential flame graph: each run's stacks, coloured by how their shares changed. */
#ifndef COVLAP_EMIT_PAGES_DIFF_FLAME_H
#define COVLAP_EMIT_PAGES_DIFF_FLAME_H

#include "emit/pages/diff_links.h"

/* Both give the values of {{#key}}{{>diff-flame.html}}{{/key}}, or NULL if the inputs have no
 * stacks of one event. Nothing of the inputs is borrowed. */
const Value *diff_flame(DiffLinks *links, const Diff *diff, size_t side);
/* For a page that has no comparison of its own. `event` is set in both inputs or in neither. */
const Value *diff_flame_of_inputs(Site *site, NamePool *names, SourceProvider sources,
                                  DiffInput base, DiffInput other);

#endif
