#include "graph/group_pool.hpp"

#include <algorithm>
#include <mutex>

namespace weft::detail {

using tuning::group_batch;
using tuning::group_prefetch_distance;

Group& GroupPool::Cache::take() {
  if (size_ == 0) [[unlikely]] {
    pool_.take(std::span(groups_).first<group_batch>());
    size_ = group_batch;
    for (std::size_t ahead = 1; ahead <= group_prefetch_distance; ++ahead) {
      prefetch_for_write(groups_[size_ - ahead], sizeof(Group));
    }
  }
  if (--size_ >= group_prefetch_distance) prefetch_for_write(groups_[size_ - group_prefetch_distance], sizeof(Group));
  return *groups_[size_];
}

void GroupPool::Cache::give_back(Group& group) noexcept {
  if (size_ == groups_.size()) [[unlikely]] {
    pool_.give_back(std::span(groups_).last<group_batch>());
    size_ -= group_batch;
  }
  groups_[size_++] = &group;
}

[[gnu::noinline]] void GroupPool::take(std::span<Group*, group_batch> room) {
  const std::scoped_lock lock(lock_);
  if (unused_.empty()) {
    if (unused_.capacity() < (blocks_.size() + 1) * group_batch)
      unused_.reserve(2 * (blocks_.size() + 1) * group_batch);
    Group* block = blocks_.emplace_back(std::make_unique<Group[]>(group_batch)).get();
    for (Group& group : std::span(block, group_batch)) unused_.push_back(&group);
  }
  std::ranges::copy(std::span(unused_).last<group_batch>(), room.begin());
  unused_.resize(unused_.size() - group_batch);
}

[[gnu::noinline]] void GroupPool::give_back(std::span<Group* const> groups) noexcept {
  const std::scoped_lock lock(lock_);
  unused_.insert(unused_.end(), groups.begin(), groups.end());
}

}  // namespace weft::detail
