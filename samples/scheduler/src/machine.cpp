#include "machine.h"

#include <stdexcept>

namespace sched {

static bool needs_port(const Instruction &instruction) {
    return instruction.reads_memory() || instruction.writes_memory();
}

int latency(Opcode opcode) {
    switch (opcode) {
    case Opcode::Multiply:
        return 3;
    case Opcode::Divide:
        return 20;
    case Opcode::Load:
        return 4;
    case Opcode::Call:
        return 10;
    default:
        return 1;
    }
}

void validate(const Machine &machine) {
    if (machine.issue_width < 1)
        throw std::invalid_argument("a machine issues at least one instruction a cycle");
    if (machine.memory_ports < 1)
        throw std::invalid_argument("a machine has at least one memory port");
}

bool IssueSlots::fits(const Instruction &instruction) const {
    return !full() && (free_ports_ > 0 || !needs_port(instruction));
}

void IssueSlots::take(const Instruction &instruction) {
    free_slots_--;
    if (needs_port(instruction))
        free_ports_--;
    // Nothing issues behind a call in the same cycle.
    if (instruction.opcode == Opcode::Call)
        free_slots_ = 0;
}

} // namespace sched
