// Follows how many registers hold a value that is still needed, as instructions issue.
#ifndef SCHEDULER_REGISTER_PRESSURE_H
#define SCHEDULER_REGISTER_PRESSURE_H

#include "instruction.h"

namespace sched {

class RegisterPressure {
  public:
    // The block must outlive this.
    explicit RegisterPressure(const Block &block);

    void issue(int node);
    int current() const {
        return current_;
    }
    int peak() const {
        return peak_;
    }
    // How many more registers would be free after issuing the node: -1 or more.
    int relief(int node) const;
    // How many instructions still have to read the node's operands before those are free.
    int readers_left(int node) const;

  private:
    void set_live(Register reg, bool live);

    const Block &block_;
    std::vector<int> pending_reads_;
    std::vector<char> live_;
    int current_ = 0;
    int peak_ = 0;
};

} // namespace sched

#endif
