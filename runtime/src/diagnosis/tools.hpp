#pragma once

// The observers that a TaskSystem can have.

#include "execution/lane.hpp"

#include <atomic>
#include <memory>

namespace weft::detail {

struct Settings;

[[nodiscard]] std::unique_ptr<Observer> make_dependency_check(Core& core, std::atomic<std::size_t>& found);
/// Throws `std::invalid_argument` if the trace cannot be written.
[[nodiscard]] std::unique_ptr<Observer> make_tracer(std::uint64_t system, const Settings& settings, const Log& log);
/// Null unless the build has NVTX and a profiler is listening.
[[nodiscard]] std::unique_ptr<Observer> make_nvtx_ranges();

/// The launch whose task a thread is in, if any. Every loop has a node while there are observers. A `build` is part of
/// the code that calls it.
[[nodiscard]] inline Node* running_node(const Lane& lane) noexcept {
  const Frame* frame = &lane.frames.top();
  while (frame->outer != nullptr && !frame->has_tasks()) frame = frame->outer;
  return frame->loop.node;
}

/// For `Launch::status`, which has no TaskSystem at hand: the calling thread has seen that `node` has ended.
void note_end_seen(Node& node) noexcept;

}  // namespace weft::detail
