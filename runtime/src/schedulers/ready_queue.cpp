#include "schedulers/ready_queue.hpp"

#include <algorithm>
#include <bit>

namespace weft::detail {

WeakNode ReadyQueue::Ring::pop_newest() noexcept {
  count_step();
  if (--size_ >= tuning::ready_prefetch_distance) {
    prefetch_for_write(at(size_ - tuning::ready_prefetch_distance).node, sizeof(Node));
  }
  return at(size_);
}

WeakNode ReadyQueue::Ring::pop_oldest() noexcept {
  count_step();
  const WeakNode oldest = at(0);
  ++oldest_;
  --size_;
  return oldest;
}

void ReadyQueue::Ring::drop_stale() noexcept {
  std::size_t kept = 0;
  for (std::size_t place = 0; place < size_; ++place) {
    if (!is_stale(at(place))) at(kept++) = at(place);
  }
  size_ = kept;
}

// Stale entries go first. Otherwise a task that launches and waits in a loop, with no thief free, would fill memory.
void ReadyQueue::Ring::make_room(std::size_t more) {
  const std::size_t before = size_;
  drop_stale();
  if (3 * (size_ + more) <= 2 * slots_.size()) return;
  try {
    std::vector<WeakNode> larger(std::bit_ceil(std::max({tuning::largest_steal, 2 * slots_.size(), size_ + more})));
    for (std::size_t place = 0; place < size_; ++place) larger[place] = at(place);
    slots_ = std::move(larger);
    oldest_ = 0;
  } catch (const std::bad_alloc&) {
    // A ring in use must not be left empty. What it takes back is stale or a repeat, and so harmless.
    if (size_ == 0) size_ = std::min<std::size_t>(before, 1);
    throw;
  }
}

bool ReadyQueue::has(std::uint64_t epoch_limit) noexcept {
  if (empty()) return false;
  if (epoch_limit == UINT64_MAX) return true;
  const Lock lock(*this);
  return !rings_.up_to(epoch_limit).empty();
}

WeakNode ReadyQueue::pop_newest(std::uint64_t epoch_limit) noexcept {
  const Lock lock(*this);
  const auto rings = rings_.up_to(epoch_limit);
  if (rings.empty()) return {};
  const WeakNode newest = rings.back().bucket.pop_newest();
  rings_.drop_if_empty(rings.back());
  return newest;
}

WeakNode ReadyQueue::pop_oldest(std::uint64_t epoch_limit) noexcept {
  WeakNode oldest;
  const Lock lock(*this);
  static_cast<void>(take_oldest({&oldest, 1}, true, epoch_limit));
  return oldest;
}

void ReadyQueue::drop_newest_stale() noexcept {
  if (empty()) return;
  const Lock lock(*this);
  while (!rings_.empty()) {
    auto& last = rings_.up_to(UINT64_MAX).back();
    if (!is_stale(last.bucket.newest())) return;
    last.bucket.pop_newest();
    rings_.drop_if_empty(last);
  }
}

ReadyQueue::Loot ReadyQueue::steal(std::span<WeakNode> room, bool all, std::uint64_t epoch_limit) noexcept {
  if (Word filled = Word::filled; !word_.compare_exchange_strong(filled, Word::locked)) return {};
  const Lock lock(*this, std::adopt_lock);
  return take_oldest(room, all, epoch_limit);
}

ReadyQueue::Loot ReadyQueue::take_oldest(std::span<WeakNode> room, bool all, std::uint64_t epoch_limit) noexcept {
  const auto rings = rings_.up_to(epoch_limit);
  if (rings.empty()) return {};
  Ring& ring = rings.front().bucket;
  const Loot loot{room.first(std::min(room.size(), all ? ring.size() : (ring.size() + 1) / 2)), rings.front().epoch};
  for (std::size_t left = loot.entries.size(); left != 0; --left) loot.entries[left - 1] = ring.pop_oldest();
  rings_.drop_if_empty(rings.front());
  return loot;
}

}  // namespace weft::detail
