// Whether two memory accesses can touch the same bytes.
#ifndef SCHEDULER_ALIAS_H
#define SCHEDULER_ALIAS_H

#include "instruction.h"

namespace sched {

// `earlier` and `later` are positions in the block. True when in doubt.
bool may_alias(const Block &block, int earlier, int later);

} // namespace sched

#endif
