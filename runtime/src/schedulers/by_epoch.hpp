#pragma once

#include "platform/step_count.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace weft::detail {

/// Ready launches in a bucket for each epoch, so that a sync never passes over later ones to find its own. There is
/// seldom more than one. A `Bucket` has `empty()` and `drop_stale()`, and keeps its memory for a later epoch.
template <class Bucket>
class ByEpoch {
 public:
  struct Entry {
    std::uint64_t epoch = 0;
    Bucket bucket{};
  };

  /// Calls `add(Bucket&)`. If that throws, it must have added nothing.
  template <class Add>
  void add_to(std::uint64_t epoch, Add add) {
    if (used_ != 0 && entries_[used_ - 1].epoch == epoch) [[likely]] {
      return add(entries_[used_ - 1].bucket);
    }
    if (used_ >= purge_at_) purge();
    const std::size_t place = up_to(epoch).size();
    if (place != 0 && entries_[place - 1].epoch == epoch) return add(entries_[place - 1].bucket);
    if (used_ == entries_.size()) entries_.emplace_back();
    add(entries_[used_].bucket);
    entries_[used_].epoch = epoch;
    std::rotate(&entries_[place], &entries_[used_], &entries_[used_] + 1);
    ++used_;
  }

  /// The buckets of the epochs up to `limit`, oldest first. None is empty.
  [[nodiscard]] std::span<Entry> up_to(std::uint64_t limit) noexcept {
    std::size_t count = used_;
    for (; count != 0 && entries_[count - 1].epoch > limit; --count) count_step();
    return {entries_.data(), count};
  }

  /// To be called after taking from a bucket.
  void drop_if_empty(Entry& entry) noexcept {
    if (!entry.bucket.empty()) return;
    std::rotate(&entry, &entry + 1, entries_.data() + used_);
    --used_;
  }

  [[nodiscard]] bool empty() const noexcept { return used_ == 0; }

 private:
  /// Waits leave stale entries behind, and each would keep a bucket of an epoch long past.
  void purge() noexcept {
    for (std::size_t place = used_; place-- != 0;) {
      entries_[place].bucket.drop_stale();
      drop_if_empty(entries_[place]);
    }
    purge_at_ = 2 * used_ + 4;
  }

  std::vector<Entry> entries_;
  std::size_t used_ = 0;
  std::size_t purge_at_ = 4;
};

}  // namespace weft::detail
