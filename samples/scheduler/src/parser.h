// Reads a block from text, an instruction to a line:
//
//     r1 = load [r0+8]
//     r2 = mul r1 r1
//     store r2 [r0+16]
#ifndef SCHEDULER_PARSER_H
#define SCHEDULER_PARSER_H

#include <stdexcept>

#include "instruction.h"

namespace sched {

class ParseError : public std::runtime_error {
  public:
    ParseError(int line, const std::string &cause)
        : std::runtime_error("line " + std::to_string(line) + ": " + cause) {
    }
};

Block parse_block(const std::string &text);

} // namespace sched

#endif
