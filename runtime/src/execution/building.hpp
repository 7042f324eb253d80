#pragma once

// The `build` of a group, and the way of a user's call into the graph.
//
// A build runs in a frame whose origin has the new group, so what it launches joins that group as if a task of it had
// launched it. If the group has predecessors or is a flow, the frame also has a Builder, which adds edges to each call.

#include "execution/core.hpp"
#include "execution/launching.hpp"

#include <weft/detail/as_one.hpp>

#include <functional>
#include <optional>
#include <vector>

namespace weft::detail {

/// Handles that others keep alive, which spares two atomics each.
class BorrowedLaunches {
 public:
  BorrowedLaunches() = default;
  BorrowedLaunches(const BorrowedLaunches&) = delete;
  BorrowedLaunches& operator=(const BorrowedLaunches&) = delete;
  ~BorrowedLaunches() {
    for (Launch& launch : room_) Handles::point(launch, nullptr);
  }

  void add(Node* node) {
    if (node == nullptr) return;
    if (room_.begin() + static_cast<std::ptrdiff_t>(size_) == room_.end()) [[unlikely]] {
      grow();
    }
    Handles::point(room_[size_++], node);
  }
  void clear() noexcept { size_ = 0; }
  [[nodiscard]] std::span<const Launch> all() const noexcept { return {room_.data(), size_}; }

 private:
  [[gnu::noinline]] void grow() { room_.resize(2 * size_ + 4); }

  std::vector<Launch> room_;  ///< Those from `size_` on are stale.
  std::size_t size_ = 0;
};

/// Orders the launches of a build by their regions.
class DataOrder {
 public:
  virtual ~DataOrder() = default;
  /// Adds the earlier launches that this one must come after. They last until the next call of either.
  virtual void find_conflicts(const Footprint& footprint, BorrowedLaunches& after) = 0;
  virtual void record(const Footprint& footprint, Launch launch) noexcept = 0;
};

struct Builder {
  Launch start{};  ///< Stands for the group's predecessors.
  DataOrder* order = nullptr;
  BorrowedLaunches after{};  ///< Kept from call to call for its memory.
};

/// One call of the user's, from its options to its launch. While it lasts, launches on this frame get no more edges.
class Submission {
 public:
  /// Adds the builder's edges to `blueprint`, which must be in the graph before the next call. If this throws, nothing
  /// was launched.
  Submission(Lane& lane, Blueprint& blueprint, const std::optional<Timeout>& timeout);
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;
  ~Submission();

  /// Null outside a flow.
  [[nodiscard]] DataOrder* order() const noexcept { return builder_ != nullptr ? builder_->order : nullptr; }
  /// Whether later launches of a flow may have to come after this one.
  [[nodiscard]] bool is_recorded() const noexcept {
    return order() != nullptr && !(blueprint_.reads.empty() && blueprint_.writes.empty());
  }
  void arm(const Launch& launch) noexcept;
  /// Only if `is_recorded`.
  void record(Launch launch) noexcept { order()->record({blueprint_.reads, blueprint_.writes}, std::move(launch)); }

 private:
  Lane& lane_;
  Frame& frame_;
  Builder* const builder_;
  const Blueprint& blueprint_;
  const Timeout timeout_;  ///< If the blueprint has one. The options may be gone once a task has run.
};

[[nodiscard]] inline Blueprint blueprint_of(Kind kind, std::size_t count, Closure closure, const LaunchOptions& options,
                                            std::source_location where) noexcept {
  return {.kind = kind,
          .count = count,
          .closure = closure,
          .name = options.name,
          .priority = options.priority,
          .where = where,
          .after = {options.after.begin(), options.after.end()},
          .reads = options.reads,
          .writes = options.writes,
          .held = kind == Kind::event};
}

/// Whether a call may go straight to the graph, or to the lane's recording.
[[nodiscard]] inline bool is_plain(const Lane& lane, const LaunchOptions& options) noexcept {
  return !options.timeout && (lane.frames.top().builder == nullptr || lane.recorder != nullptr);
}

/// Makes a user's launch with `add(blueprint)`.
template <class Add>
[[nodiscard]] Launch submit(Lane& lane, Blueprint& blueprint, const LaunchOptions& options, Add add) {
  if (is_plain(lane, options)) [[likely]] {
    return add(blueprint);
  }
  Submission submission(lane, blueprint, options.timeout);
  Launch launch = add(blueprint);
  submission.arm(launch);
  if (submission.is_recorded()) submission.record(launch);
  return launch;
}

/// The same for tasks of normal priority with no timeout, on a lane that has no recorder and no observers.
[[nodiscard]] Launch submit_in_build(Lane& lane, std::size_t count, Closure closure, const LaunchOptions& options,
                                     std::source_location where);

[[nodiscard]] LaunchOptions with_footprint(const LaunchOptions& options, Footprint footprint);

/// TaskSystem::group. With `flow` it is a flow, and must not be in the build of another.
[[nodiscard]] Launch add_group(Lane& lane, const LaunchOptions& options, std::source_location where,
                               const std::function<void(const Launch&)>& build, DataOrder* flow);

/// A launch with no tasks that joins `group`, which the thread is building, however deep in other builds it is.
[[nodiscard]] Launch add_join(Lane& lane, Group& group, std::span<const Launch> after);

}  // namespace weft::detail
