// The instructions of a basic block.
#ifndef SCHEDULER_INSTRUCTION_H
#define SCHEDULER_INSTRUCTION_H

#include <string>
#include <vector>

namespace sched {

enum class Opcode { Add, Multiply, Divide, Load, Store, Call };

using Register = int;
constexpr Register no_register = -1;

// The bytes from base + offset up to base + offset + size.
struct Address {
    Register base = no_register;
    int offset = 0;
    int size = 8;
};

struct Instruction {
    Opcode opcode = Opcode::Add;
    Register result = no_register;
    std::vector<Register> operands; // with the base of `address`, each register once
    Address address;

    void add_operand(Register reg);
    bool reads_memory() const {
        return opcode == Opcode::Load || opcode == Opcode::Call;
    }
    bool writes_memory() const {
        return opcode == Opcode::Store || opcode == Opcode::Call;
    }
};

using Block = std::vector<Instruction>;

// One more than the highest register that the block names.
int register_count(const Block &block);
std::string to_string(const Instruction &instruction);

} // namespace sched

#endif
