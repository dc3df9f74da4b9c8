// What the scheduler knows of the processor.
#ifndef SCHEDULER_MACHINE_H
#define SCHEDULER_MACHINE_H

#include "instruction.h"

namespace sched {

struct Machine {
    int issue_width = 2;
    int memory_ports = 1;
    int registers = 16;
};

// Cycles from issue until the result can be used.
int latency(Opcode opcode);
// Throws std::invalid_argument for a machine that could never finish a block.
void validate(const Machine &machine);

// The slots of one cycle.
class IssueSlots {
  public:
    explicit IssueSlots(const Machine &machine)
        : free_slots_(machine.issue_width), free_ports_(machine.memory_ports) {
    }
    bool full() const {
        return free_slots_ == 0;
    }
    bool fits(const Instruction &instruction) const;
    void take(const Instruction &instruction);

  private:
    int free_slots_;
    int free_ports_;
};

} // namespace sched

#endif
