// A set from which the best item can be taken by a measure that changes between calls, which
// rules out a heap.
#ifndef SCHEDULER_READY_LIST_H
#define SCHEDULER_READY_LIST_H

#include <optional>
#include <vector>

namespace sched {

template <typename Item> class ReadyList {
  public:
    void add(const Item &item) {
        items_.push_back(item);
    }

    // Of the items that are `eligible`, removes the one with the highest `score`.
    template <typename Filter, typename Score>
    std::optional<Item> take_best(Filter eligible, Score score) {
        auto best = items_.end();
        decltype(score(*best)) best_score{};
        for (auto item = items_.begin(); item != items_.end(); ++item) {
            if (!eligible(*item))
                continue;
            const auto item_score = score(*item);
            if (best == items_.end() || best_score < item_score) {
                best = item;
                best_score = item_score;
            }
        }
        if (best == items_.end())
            return std::nullopt;
        const Item taken = *best;
        items_.erase(best);
        return taken;
    }

  private:
    std::vector<Item> items_;
};

} // namespace sched

#endif
