#pragma once

#include "graph/node.hpp"

#include <cstdint>

namespace weft::detail {

/// A ready launch in a queue. A wait may claim the node meanwhile, which leaves the entry stale and harmless.
struct Ready {
  WeakNode node;
  std::uint64_t epoch = 0;
  Priority priority = Priority::normal;
  std::uint32_t lot = 0;  ///< Drawn only under `Options::shuffle`, where it decides the order within a priority.

  explicit operator bool() const noexcept { return node.node != nullptr; }

  [[nodiscard]] bool is_stale() const noexcept {
    const State state = node.node->state.load(std::memory_order_relaxed);
    return state.id() != node.id || state.phase() != Phase::ready;
  }
};

}  // namespace weft::detail
