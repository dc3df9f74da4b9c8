// Which instructions of a block must wait for which, and for how long.
#ifndef SCHEDULER_DEPENDENCE_GRAPH_H
#define SCHEDULER_DEPENDENCE_GRAPH_H

#include <iosfwd>

#include "instruction.h"

namespace sched {

struct Edge {
    int to;
    int latency;
};

// A node is a position in the block. Every edge leads to a later position.
class DependenceGraph {
  public:
    explicit DependenceGraph(const Block &block);

    const std::vector<Edge> &successors(int node) const {
        return nodes_[node].successors;
    }
    int predecessor_count(int node) const {
        return nodes_[node].predecessors;
    }
    // Cycles on the longest path from this node to the end of the block.
    int height(int node) const {
        return nodes_[node].height;
    }
    int critical_path() const;
    void write_dot(std::ostream &out, const Block &block) const;

  private:
    struct Node {
        std::vector<Edge> successors;
        int predecessors = 0;
        int height = 0;
    };

    void add_edge(int from, int to, int cycles);
    void add_register_edges(const Block &block);
    void add_memory_edges(const Block &block);
    void compute_heights(const Block &block);

    std::vector<Node> nodes_;
};

} // namespace sched

#endif
