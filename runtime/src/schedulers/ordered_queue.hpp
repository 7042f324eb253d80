#pragma once

#include "schedulers/ready.hpp"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

namespace weft::detail {

/// Ready launches by priority, then by lot, then in launch order. Not thread-safe.
class OrderedQueue {
 public:
  void push(const Ready& ready) {
    heap_.push_back(ready);
    std::ranges::push_heap(heap_, later);
  }

  /// Drops the stale entries, often enough that they never outnumber the others by much.
  void prune() {
    if (heap_.size() < prune_at_) return;
    std::erase_if(heap_, [](const Ready& ready) { return ready.is_stale(); });
    std::ranges::make_heap(heap_, later);
    prune_at_ = 2 * heap_.size() + 64;
  }

  void clear() noexcept { heap_.clear(); }
  [[nodiscard]] bool empty() const noexcept { return heap_.empty(); }
  [[nodiscard]] const Ready& first() const noexcept { return heap_.front(); }

  Ready pop() noexcept {
    std::ranges::pop_heap(heap_, later);
    const Ready ready = heap_.back();
    heap_.pop_back();
    return ready;
  }

  [[nodiscard]] bool has(std::uint64_t epoch_limit) const noexcept {
    return std::ranges::any_of(heap_, [&](const Ready& ready) { return ready.epoch <= epoch_limit; });
  }

  /// The first entry of an epoch up to `epoch_limit`, if there is one.
  [[nodiscard]] Ready pop(std::uint64_t epoch_limit) noexcept {
    if (!empty() && first().epoch <= epoch_limit) return pop();
    auto best = heap_.end();
    for (auto entry = heap_.begin(); entry != heap_.end(); ++entry) {
      if (entry->epoch <= epoch_limit && (best == heap_.end() || later(*best, *entry))) best = entry;
    }
    if (best == heap_.end()) return {};
    const Ready ready = std::exchange(*best, heap_.back());
    heap_.pop_back();
    std::ranges::make_heap(heap_, later);
    return ready;
  }

 private:
  static constexpr auto later = [](const Ready& a, const Ready& b) noexcept {
    return std::tie(a.priority, a.lot, a.node.id) > std::tie(b.priority, b.lot, b.node.id);
  };

  std::vector<Ready> heap_;
  std::size_t prune_at_ = 0;
};

}  // namespace weft::detail
