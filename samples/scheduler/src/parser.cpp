#include "parser.h"

#include <sstream>

namespace sched {
namespace {

int parse_number(const std::string &digits, int line) {
    if (digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos)
        throw ParseError(line, "'" + digits + "' is not a number");
    if (digits.size() > 6)
        throw ParseError(line, digits + " is too large");
    return std::stoi(digits);
}

Register parse_register(const std::string &word, int line) {
    if (word[0] != 'r')
        throw ParseError(line, "'" + word + "' is not a register");
    return parse_number(word.substr(1), line);
}

Address parse_address(const std::string &word, int line) {
    if (word.back() != ']')
        throw ParseError(line, "an address ends with ']'");
    const std::string inside = word.substr(1, word.size() - 2);
    const size_t plus = inside.find('+');
    Address address;
    address.base = parse_register(inside.substr(0, plus), line);
    if (plus != std::string::npos)
        address.offset = parse_number(inside.substr(plus + 1), line);
    return address;
}

Opcode parse_opcode(const std::string &word, int line) {
    if (word == "add")
        return Opcode::Add;
    if (word == "mul")
        return Opcode::Multiply;
    if (word == "div")
        return Opcode::Divide;
    if (word == "load")
        return Opcode::Load;
    if (word == "store")
        return Opcode::Store;
    if (word == "call")
        return Opcode::Call;
    throw ParseError(line, "unknown instruction '" + word + "'");
}

Instruction parse_instruction(const std::string &text, int line) {
    std::istringstream words(text);
    std::string word;
    Instruction instruction;
    if (text.find('=') != std::string::npos) {
        words >> word;
        instruction.result = parse_register(word, line);
        words >> word;
    }
    words >> word;
    instruction.opcode = parse_opcode(word, line);
    while (words >> word) {
        if (word[0] == '[') {
            instruction.address = parse_address(word, line);
            instruction.add_operand(instruction.address.base);
        } else {
            instruction.add_operand(parse_register(word, line));
        }
    }
    return instruction;
}

} // namespace

Block parse_block(const std::string &text) {
    std::istringstream lines(text);
    Block block;
    int number = 0;
    for (std::string line; std::getline(lines, line);) {
        number++;
        if (line.find_first_not_of(" \t\r") != std::string::npos)
            block.push_back(parse_instruction(line, number));
    }
    return block;
}

} // namespace sched
