#pragma once

#include "platform/processor.hpp"

#include <array>
#include <cstddef>

namespace weft::detail {

/// A thread that builds a graph comes back to its recent launches, to depend on them or to drop their handles. By then
/// a worker has often run them and has their first line, and the atomic that follows would stall for the whole miss.
/// So each new launch fetches a few older ones back. A line that never left costs nothing.
class RecentNodes {
 public:
  RecentNodes() noexcept { ring_.fill(this); }

  void add(const void* node) noexcept {
    const std::size_t next = next_++;
    for (std::size_t age = 64; age <= ring_.size(); age *= 2) {
      prefetch_for_write(ring_[(next - age) % ring_.size()]);
    }
    ring_[next % ring_.size()] = node;
  }

 private:
  std::array<const void*, 512> ring_{};
  std::size_t next_ = 0;
};

}  // namespace weft::detail
