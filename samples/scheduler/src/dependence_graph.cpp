#include "dependence_graph.h"

#include <algorithm>
#include <ostream>

#include "alias.h"
#include "machine.h"

namespace sched {

DependenceGraph::DependenceGraph(const Block &block) : nodes_(block.size()) {
    add_register_edges(block);
    add_memory_edges(block);
    compute_heights(block);
}

void DependenceGraph::add_edge(int from, int to, int cycles) {
    if (from == to)
        return;
    nodes_[from].successors.push_back({to, cycles});
    nodes_[to].predecessors++;
}

void DependenceGraph::add_register_edges(const Block &block) {
    const int registers = register_count(block);
    std::vector<int> writer(registers, -1);
    std::vector<std::vector<int>> readers(registers);
    for (int node = 0; node < static_cast<int>(block.size()); node++) {
        for (Register operand : block[node].operands) {
            if (writer[operand] >= 0)
                add_edge(writer[operand], node, latency(block[writer[operand]].opcode));
            readers[operand].push_back(node);
        }
        const Register result = block[node].result;
        if (result == no_register)
            continue;
        for (int reader : readers[result])
            add_edge(reader, node, 0);
        if (writer[result] >= 0)
            add_edge(writer[result], node, latency(block[writer[result]].opcode));
        readers[result].clear();
        writer[result] = node;
    }
}

void DependenceGraph::add_memory_edges(const Block &block) {
    std::vector<int> accesses;
    for (int node = 0; node < static_cast<int>(block.size()); node++) {
        const bool writes = block[node].writes_memory();
        if (!writes && !block[node].reads_memory())
            continue;
        for (int earlier : accesses) {
            if ((writes || block[earlier].writes_memory()) && may_alias(block, earlier, node))
                add_edge(earlier, node, 1);
        }
        accesses.push_back(node);
    }
}

void DependenceGraph::compute_heights(const Block &block) {
    for (int node = static_cast<int>(block.size()) - 1; node >= 0; node--) {
        int longest = latency(block[node].opcode);
        for (const Edge &edge : nodes_[node].successors)
            longest = std::max(longest, edge.latency + nodes_[edge.to].height);
        nodes_[node].height = longest;
    }
}

int DependenceGraph::critical_path() const {
    int longest = 0;
    for (const Node &node : nodes_)
        longest = std::max(longest, node.height);
    return longest;
}

void DependenceGraph::write_dot(std::ostream &out, const Block &block) const {
    out << "digraph block {\n";
    for (size_t node = 0; node < nodes_.size(); node++) {
        out << "  " << node << " [label=\"" << to_string(block[node]) << "\"];\n";
        for (const Edge &edge : nodes_[node].successors)
            out << "  " << node << " -> " << edge.to << " [label=" << edge.latency << "];\n";
    }
    out << "}\n";
}

} // namespace sched
