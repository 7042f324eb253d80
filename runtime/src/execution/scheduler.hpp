#pragma once

#include "graph/node.hpp"

#include <cstdint>
#include <memory>

namespace weft::detail {

struct Lane;

/// A ready launch on its way into a queue. A wait may claim the node meanwhile, which leaves the entry stale and
/// harmless.
struct Ready {
  WeakNode node;
  std::uint64_t epoch = 0;
  Priority priority = Priority::normal;
  std::uint32_t lot = 0;  ///< Drawn only under `Options::shuffle`, where it decides the order within a priority.
};

[[nodiscard]] inline bool is_stale(WeakNode entry) noexcept {
  const State state = entry.node->state.load(relaxed);
  return state.id() != entry.id || state.phase() != Phase::ready;
}

/// A variant: where ready launches are kept, and which threads come for them. Each call passes the calling thread's
/// lane. Most waits do not go through here, but claim what they need from the graph itself.
class Scheduler {
 public:
  /// What the rest of the runtime must know of a variant.
  struct Traits {
    /// With none, a caller that is stuck outside any task runs whatever is ready, since nobody else will.
    std::size_t workers = 0;
    /// Launches start in the order of the calls, and each runs its tasks on one thread, one by one.
    bool keeps_order = false;
    /// Whether a `run` or `join` may leave its caller.
    bool shares_runs = true;
    std::size_t slices = 1;  ///< That a loop is dealt into.
  };

  /// What a variant keeps for each lane.
  struct PerLane {
    virtual ~PerLane() = default;
  };

  explicit Scheduler(Traits its_traits) noexcept : traits(its_traits) {}
  virtual ~Scheduler() = default;

  [[nodiscard]] virtual std::unique_ptr<PerLane> make_per_lane() { return nullptr; }
  /// If this throws, no thread is left running.
  virtual void start() {}
  /// Joins the threads. Nothing is outstanding any more.
  virtual void stop() noexcept {}

  /// Keeps a launch that has become ready, or throws `std::bad_alloc`. It must do so with a sequentially consistent
  /// write, and `has_ready` must read likewise.
  virtual void push(Lane& lane, const Ready& ready) = 0;
  /// Removes a launch of `priority` and of an epoch up to `epoch_limit`, after `Lane::begin_work`. It may pass over one
  /// that a later call would take.
  [[nodiscard]] virtual WeakNode take(Lane& lane, Priority priority, std::uint64_t epoch_limit) noexcept = 0;
  [[nodiscard]] virtual bool has_ready(Lane& lane, Priority priority, std::uint64_t epoch_limit) noexcept = 0;
  /// A hint that launches of normal priority are queued, apart from the one that the lane has just claimed.
  [[nodiscard]] virtual bool is_crowded(Lane& /*lane*/) noexcept { return true; }
  /// A hint that `take` would find a launch without looking at other lanes.
  [[nodiscard]] virtual bool has_own_ready(Lane& /*lane*/) noexcept { return true; }

  /// Whether a thread of the scheduler's that is not busy is going to take up ready work.
  [[nodiscard]] virtual bool has_idle_thread(Lane& /*lane*/) noexcept { return false; }

  const Traits traits;
};

}  // namespace weft::detail
