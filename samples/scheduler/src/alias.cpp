#include "alias.h"

namespace sched {

static bool redefined_between(const Block &block, Register reg, int from, int to) {
    for (int position = from; position < to; position++) {
        if (block[position].result == reg)
            return true;
    }
    return false;
}

static bool ranges_overlap(const Address &a, const Address &b) {
    return a.offset < b.offset + b.size && b.offset < a.offset + a.size;
}

bool may_alias(const Block &block, int earlier, int later) {
    const Address &first = block[earlier].address;
    const Address &second = block[later].address;
    if (first.base == no_register || second.base == no_register)
        return true;
    if (first.base == second.base) {
        // Offsets can be compared only while the base holds one value.
        if (redefined_between(block, first.base, earlier, later))
            return true;
        return ranges_overlap(first, second);
    }
    return true;
}

} // namespace sched
