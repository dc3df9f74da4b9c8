#include "list_scheduler.h"

#include <algorithm>
#include <tuple>

#include "dependence_graph.h"
#include "ready_list.h"
#include "register_pressure.h"

namespace sched {
namespace {

class ListScheduler {
  public:
    ListScheduler(const Block &block, const Machine &machine)
        : block_(block), machine_(machine), graph_(block), pressure_(block),
          waiting_for_(block.size()), earliest_(block.size()) {
        schedule_.cycle.resize(block.size());
        for (int node = 0; node < static_cast<int>(block.size()); node++) {
            waiting_for_[node] = graph_.predecessor_count(node);
            if (waiting_for_[node] == 0)
                ready_.add(node);
        }
    }

    Schedule run() {
        for (; schedule_.order.size() < block_.size(); now_++)
            fill_cycle();
        schedule_.peak_pressure = pressure_.peak();
        return schedule_;
    }

  private:
    void fill_cycle() {
        IssueSlots slots(machine_);
        while (!slots.full()) {
            const std::optional<int> node = pick(slots);
            if (!node)
                break;
            slots.take(block_[*node]);
            issue(*node);
        }
    }

    std::optional<int> pick(const IssueSlots &slots) {
        const auto can_issue = [&](int node) {
            return earliest_[node] <= now_ && slots.fits(block_[node]);
        };
        if (pressure_.current() >= machine_.registers) {
            // A spill costs more than a stall, so the critical path only breaks ties.
            return ready_.take_best(can_issue, [&](int node) { return spill_avoidance(node); });
        }
        return ready_.take_best(can_issue, [&](int node) { return graph_.height(node); });
    }

    std::tuple<int, int, int> spill_avoidance(int node) const {
        int relief = 2 * pressure_.relief(node);
        for (const Edge &edge : graph_.successors(node)) {
            if (waiting_for_[edge.to] == 1)
                relief += std::max(0, pressure_.relief(edge.to));
        }
        return {relief, -pressure_.readers_left(node), graph_.height(node)};
    }

    void issue(int node) {
        schedule_.order.push_back(node);
        schedule_.cycle[node] = now_;
        schedule_.length = std::max(schedule_.length, now_ + latency(block_[node].opcode));
        pressure_.issue(node);
        for (const Edge &edge : graph_.successors(node)) {
            earliest_[edge.to] = std::max(earliest_[edge.to], now_ + edge.latency);
            if (--waiting_for_[edge.to] == 0)
                ready_.add(edge.to);
        }
    }

    const Block &block_;
    const Machine &machine_;
    const DependenceGraph graph_;
    RegisterPressure pressure_;
    ReadyList<int> ready_;
    std::vector<int> waiting_for_;
    std::vector<int> earliest_;
    int now_ = 0;
    Schedule schedule_;
};

} // namespace

Schedule schedule_block(const Block &block, const Machine &machine) {
    validate(machine);
    if (block.empty())
        return {};
    return ListScheduler(block, machine).run();
}

} // namespace sched
