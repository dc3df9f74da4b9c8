#include "instruction.h"

#include <algorithm>

namespace sched {

void Instruction::add_operand(Register reg) {
    if (std::find(operands.begin(), operands.end(), reg) == operands.end())
        operands.push_back(reg);
}

int register_count(const Block &block) {
    Register highest = no_register;
    for (const Instruction &instruction : block) {
        highest = std::max(highest, instruction.result);
        for (Register operand : instruction.operands)
            highest = std::max(highest, operand);
    }
    return highest + 1;
}

std::string to_string(const Instruction &instruction) {
    static const char *const mnemonics[] = {"add", "mul", "div", "load", "store", "call"};
    std::string text;
    if (instruction.result != no_register)
        text = "r" + std::to_string(instruction.result) + " = ";
    text += mnemonics[static_cast<int>(instruction.opcode)];
    for (Register operand : instruction.operands)
        text += " r" + std::to_string(operand);
    return text;
}

} // namespace sched
