#pragma once

// The opt-in tools that follow every launch: the dependency check, the trace and NVTX ranges. With none of them on,
// each place that would tell them costs one test of a flag.

#include "graph/node.hpp"

#include <atomic>
#include <exception>
#include <memory>
#include <span>
#include <vector>

namespace weft::detail {

struct Blueprint;
struct Lane;
class Log;
struct Settings;

/// Where and when a device did a launch's work.
struct DeviceSpan {
  int device = 0;
  std::size_t stream = 0;
  Clock::time_point begin{};
  Clock::time_point end{};
};

/// Any thread may make any call, and none holds a node's lock.
class Observer {
 public:
  virtual ~Observer() = default;

  /// No other thread can reach the node yet.
  virtual void launched(Lane& /*lane*/, WeakNode /*node*/, const Blueprint& /*blueprint*/) {}
  /// Around each stretch of tasks that one thread runs.
  virtual void tasks_begin(Lane& /*lane*/, Node& /*node*/) {}
  virtual void tasks_end(Lane& /*lane*/, Node& /*node*/) {}
  /// In a wait, until now.
  virtual void slept(Lane& /*lane*/, Clock::time_point /*since*/) {}
  /// The span has no end yet, and begins as the work is enqueued.
  virtual void reached_device(const Node& /*node*/, const DeviceSpan& /*span*/) {}
  virtual void ran_on_device(const Node& /*node*/, const DeviceSpan& /*span*/) {}
  virtual void event_set(Lane& /*lane*/, Node& /*event*/) {}
  /// Just before others can see that it has ended.
  virtual void ending(Lane& /*lane*/, Node& /*node*/) {}
  /// The thread has learnt that the launch has ended.
  virtual void waited(Lane& /*lane*/, Node& /*node*/) {}
  virtual void synced(Lane& /*lane*/, std::uint64_t /*epoch*/) {}
  /// A pool has handed this memory out afresh.
  virtual void allocated(std::span<const std::byte> /*memory*/) {}
  virtual void flush() {}
  /// Nothing is outstanding any more.
  virtual void finish() {}
};

class Observers {
 public:
  /// Throws `std::invalid_argument` if the trace cannot be written.
  Observers(Core& core, const Settings& settings, const Log& log);

  [[nodiscard]] bool any() const noexcept { return !all_.empty(); }

  template <class Call, class... Arguments>
  [[gnu::cold, gnu::noinline]] void tell(Call call, Arguments&&... arguments) noexcept {
    try {
      for (const auto& observer : all_) {
        if (!has_failed_.load()) (*observer.*call)(arguments...);
      }
    } catch (const std::exception& error) {
      give_up(error);
    }
  }

  std::atomic<std::size_t> missing_edges{0};

 private:
  /// An observer that has missed a call would go on to say wrong things.
  void give_up(const std::exception& error) noexcept;

  const Log& log_;
  std::vector<std::unique_ptr<Observer>> all_;
  std::atomic<bool> has_failed_{false};
};

[[nodiscard]] std::unique_ptr<Observer> make_dependency_check(Core& core, const Log& log,
                                                              std::atomic<std::size_t>& found);
[[nodiscard]] std::unique_ptr<Observer> make_tracer(std::uint64_t system, const Settings& settings, const Log& log);
/// Null unless the build has NVTX and a profiler is listening.
[[nodiscard]] std::unique_ptr<Observer> make_nvtx_ranges();

/// For `Launch::status`, which has no TaskSystem at hand: the calling thread has seen that `node` has ended.
void note_end_seen(Node& node) noexcept;

}  // namespace weft::detail
