#pragma once

#include "graph/epochs.hpp"
#include "graph/failure_ledger.hpp"
#include "graph/group_pool.hpp"

#include <atomic>
#include <cstdint>
#include <functional>

namespace weft::detail {

/// An id for a graph or a recording, by which its nodes are known. Unlike an address, it is never reused.
[[nodiscard]] inline std::uint64_t next_owner_id() noexcept {
  static constinit std::atomic<std::uint64_t> next{1};
  return next++;
}

/// What the launches of one TaskSystem have in common.
struct TaskGraph {
  TaskGraph(const Log& log, std::function<void(std::uint64_t)> on_drained)
      : epochs(std::move(on_drained)), failures(log) {}

  const std::uint64_t id = next_owner_id();
  alignas(line_pair) Epochs epochs;
  alignas(line_pair) std::atomic<std::size_t> unset_events{0};
  std::atomic<std::uint64_t> cuts{0};       ///< Rises after edges are cut, and before their launch can end.
  std::atomic<std::int64_t> sweep_debt{0};  ///< For `cut_edges`.
  FailureLedger failures;
  alignas(line_pair) GroupPool groups;
};

}  // namespace weft::detail
