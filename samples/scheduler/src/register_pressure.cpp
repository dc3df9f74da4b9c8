#include "register_pressure.h"

#include <algorithm>

namespace sched {

RegisterPressure::RegisterPressure(const Block &block)
    : block_(block), pending_reads_(register_count(block)), live_(pending_reads_.size()) {
    std::vector<char> written(live_.size());
    for (const Instruction &instruction : block) {
        for (Register operand : instruction.operands) {
            pending_reads_[operand]++;
            if (!written[operand])
                set_live(operand, true);
        }
        if (instruction.result != no_register)
            written[instruction.result] = true;
    }
}

void RegisterPressure::set_live(Register reg, bool live) {
    current_ += live - live_[reg];
    live_[reg] = live;
    peak_ = std::max(peak_, current_);
}

void RegisterPressure::issue(int node) {
    const Instruction &instruction = block_[node];
    for (Register operand : instruction.operands) {
        if (--pending_reads_[operand] == 0)
            set_live(operand, false);
    }
    if (instruction.result != no_register && pending_reads_[instruction.result] > 0)
        set_live(instruction.result, true);
}

int RegisterPressure::relief(int node) const {
    const Instruction &instruction = block_[node];
    int freed = 0;
    for (Register operand : instruction.operands) {
        if (pending_reads_[operand] == 1)
            freed++;
    }
    const Register result = instruction.result;
    if (result != no_register && !live_[result] && pending_reads_[result] > 0)
        freed--;
    return freed;
}

int RegisterPressure::readers_left(int node) const {
    int readers = 0;
    for (Register operand : block_[node].operands)
        readers += pending_reads_[operand] - 1;
    return readers;
}

} // namespace sched
