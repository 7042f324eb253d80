#include "schedulers/ready_queue.hpp"

#include <algorithm>
#include <bit>

namespace weft::detail {

std::size_t ReadyQueue::find(std::uint64_t epoch_limit) noexcept {
  std::size_t position = 0;
  while (position < size_ && at(position).epoch > epoch_limit) ++position;
  return position;
}

void ReadyQueue::shuffle_newest() noexcept {
  const Lock lock(*this);
  if (size_ != 0) std::swap(at(size_ - 1), at(at(size_ - 1).lot % size_));
}

bool ReadyQueue::has(std::uint64_t epoch_limit) noexcept {
  if (empty()) return false;
  const Lock lock(*this);
  return find(epoch_limit) != size_;
}

Ready ReadyQueue::pop_oldest(std::uint64_t epoch_limit) noexcept {
  if (empty()) return {};
  const Lock lock(*this);
  const std::size_t position = find(epoch_limit);
  if (position == size_) return {};
  const Ready ready = std::exchange(at(position), at(0));
  ++oldest_;
  --size_;
  return ready;
}

std::span<Ready> ReadyQueue::steal(std::span<Ready> loot, bool all, std::uint64_t epoch_limit) noexcept {
  if (empty()) return {};
  const Lock lock(*this);
  const std::size_t first = find(epoch_limit);
  if (first == size_) return {};
  if (first != 0) std::swap(at(first), at(0));
  const std::size_t most = std::min(loot.size(), all ? size_ : (size_ + 1) / 2);
  std::size_t count = 0;
  for (; count < most && at(count).epoch <= epoch_limit; ++count) loot[loot.size() - 1 - count] = at(count);
  oldest_ += count;
  size_ -= count;
  return loot.last(count);
}

// Stale entries go first. Otherwise a task that launches and waits in a loop, with no thief free, would fill memory.
void ReadyQueue::make_room(std::size_t more) {
  constexpr std::size_t least = 256;
  std::size_t kept = 0;
  for (std::size_t position = 0; position < size_; ++position) {
    if (!at(position).is_stale()) at(kept++) = at(position);
  }
  size_ = kept;
  if (3 * (kept + more) <= 2 * ring_.size()) return;

  std::vector<Ready> larger(std::bit_ceil(std::max({least, 2 * ring_.size(), kept + more})));
  for (std::size_t position = 0; position < kept; ++position) larger[position] = at(position);
  ring_ = std::move(larger);
  oldest_ = 0;
}

}  // namespace weft::detail
