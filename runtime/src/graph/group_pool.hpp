#pragma once

// Group memory for one TaskSystem. One thread mostly makes a group and another ends it, so unused ones travel between
// the threads in batches.

#include "graph/group.hpp"
#include "platform/tuning.hpp"

#include <array>
#include <memory>
#include <vector>

namespace weft::detail {

class GroupPool {
 public:
  /// One thread's unused groups.
  class Cache {
   public:
    explicit Cache(GroupPool& pool) noexcept : pool_(pool) {}

    [[nodiscard]] Group& take();
    void give_back(Group& group) noexcept;

   private:
    GroupPool& pool_;
    std::size_t size_ = 0;
    std::array<Group*, 2 * tuning::group_batch> groups_{};
  };

 private:
  void take(std::span<Group*, tuning::group_batch> room);
  void give_back(std::span<Group* const> groups) noexcept;

  SpinLock lock_;
  std::vector<Group*> unused_;  ///< Whole batches. It has room for all.
  std::vector<std::unique_ptr<Group[]>> blocks_;
};

}  // namespace weft::detail
