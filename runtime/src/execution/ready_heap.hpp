#pragma once

#include "execution/scheduler.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

namespace weft::detail {

/// Whether `a` should start after `b`: by priority, then by lot, then in launch order.
[[nodiscard]] inline bool starts_after(const Ready& a, const Ready& b) noexcept {
  return std::tie(a.priority, a.lot, a.node.id) > std::tie(b.priority, b.lot, b.node.id);
}

/// Entries that are or derive from Ready, in that order. Not thread-safe.
template <class Entry>
class ReadyHeap {
 public:
  /// Makes room for `count` entries in all.
  void reserve(std::size_t count) {
    if (count > heap_.capacity()) heap_.reserve(2 * count);
  }
  void push(const Entry& entry) {
    heap_.push_back(entry);
    std::ranges::push_heap(heap_, later);
  }
  Entry pop() noexcept {
    std::ranges::pop_heap(heap_, later);
    const Entry entry = heap_.back();
    heap_.pop_back();
    return entry;
  }

  void drop_stale() noexcept {
    std::erase_if(heap_, [](const Ready& ready) { return is_stale(ready.node); });
    std::ranges::make_heap(heap_, later);
  }
  void clear() noexcept { heap_.clear(); }

  [[nodiscard]] std::size_t size() const noexcept { return heap_.size(); }
  [[nodiscard]] bool empty() const noexcept { return heap_.empty(); }
  [[nodiscard]] const Entry& first() const noexcept { return heap_.front(); }

 private:
  static constexpr auto later = [](const Ready& a, const Ready& b) noexcept { return starts_after(a, b); };

  std::vector<Entry> heap_;
};

}  // namespace weft::detail
