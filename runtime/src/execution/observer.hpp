#pragma once

// The opt-in tools that follow every launch: the dependency check, the trace and NVTX ranges. With none of them on,
// each place that would tell them costs one test of a flag.

#include "graph/node.hpp"

#include <atomic>
#include <deque>
#include <exception>
#include <memory>
#include <span>

namespace weft::detail {

struct Blueprint;
struct Lane;
class Log;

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

  /// What the log calls it.
  [[nodiscard]] virtual const char* title() const noexcept = 0;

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
  /// A message is about to be handed to MPI.
  virtual void posted(Node& /*node*/, const std::string& /*description*/) {}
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
  explicit Observers(const Log& log) noexcept : log_(log) {}

  /// Before there is any lane. Null is passed over.
  void add(std::unique_ptr<Observer> observer) {
    if (observer) all_.emplace_back().observer = std::move(observer);
  }

  [[nodiscard]] bool any() const noexcept { return !all_.empty(); }

  template <class Call, class... Arguments>
  [[gnu::cold, gnu::noinline]] void tell(Call call, Arguments&&... arguments) noexcept {
    for (Entry& entry : all_) {
      try {
        if (!entry.has_failed.load()) (*entry.observer.*call)(arguments...);
      } catch (const std::exception& error) {
        give_up(entry, error);
      }
    }
  }

 private:
  struct Entry {
    std::unique_ptr<Observer> observer;
    std::atomic<bool> has_failed{false};
  };

  /// An observer that has missed a call would go on to say wrong things.
  void give_up(Entry& entry, const std::exception& error) noexcept;

  const Log& log_;
  std::deque<Entry> all_;
};

}  // namespace weft::detail
