// Orders a block cycle by cycle. It follows the critical path while there are registers to
// spare, and frees registers when there are none.
#ifndef SCHEDULER_LIST_SCHEDULER_H
#define SCHEDULER_LIST_SCHEDULER_H

#include "machine.h"

namespace sched {

struct Schedule {
    std::vector<int> order; // positions in the block, as issued
    std::vector<int> cycle; // for each position
    int length = 0;         // cycles until the last result is ready
    int peak_pressure = 0;
};

Schedule schedule_block(const Block &block, const Machine &machine);

} // namespace sched

#endif
