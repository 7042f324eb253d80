#pragma once

// Which thread has which lane.

#include "execution/lane.hpp"

#include <memory>
#include <mutex>
#include <vector>

namespace weft::detail {

/// Says that a thread has a lane. Each thread keeps its own in a list.
struct Binding {
  std::uint64_t core_id;
  std::weak_ptr<Core> core;
  Lane* lane;
  Binding* next = nullptr;
};

/// The lanes of one Core.
class Lanes {
 public:
  explicit Lanes(Core& core) noexcept : core_(core) {}
  Lanes(const Lanes&) = delete;
  Lanes& operator=(const Lanes&) = delete;
  ~Lanes();

  [[nodiscard]] Lane& add_worker(std::size_t home);
  /// Keeps two lanes ready for threads that make their first call when no memory is left.
  void fill_reserve();

  /// The calling thread's lane, which it borrows if it has none. That can throw `std::bad_alloc` only with `may_fail`.
  /// Otherwise it draws on the reserve, and if that is gone too, waits for memory.
  [[nodiscard]] Lane& look_up(bool may_fail);
  void give_back(Binding& binding) noexcept;

  /// By number, for a thread that has no lane.
  [[nodiscard]] std::vector<const Lane*> all();

 private:
  Lane& add(std::size_t home);
  void keep_unused(std::size_t count);
  [[nodiscard]] Binding* borrow(bool may_fail);

  Core& core_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Lane>> all_;
  Binding* unused_ = nullptr;
};

/// Makes a worker's lane the calling thread's for a scope.
class WorkerBinding {
 public:
  explicit WorkerBinding(Lane& lane) noexcept;
  WorkerBinding(const WorkerBinding&) = delete;
  WorkerBinding& operator=(const WorkerBinding&) = delete;
  ~WorkerBinding();

 private:
  Binding binding_;
};

/// The lane that the calling thread used last.
struct LastLane {
  std::uint64_t core_id = 0;
  Lane* lane = nullptr;
};
[[gnu::tls_model("initial-exec")]] extern constinit thread_local LastLane last_lane;

/// Says for a scope that the thread may be in tasks of a lane, for the calls that have no TaskSystem at hand.
class Inside {
 public:
  explicit Inside(Lane& lane) noexcept : lane_(lane), outer_(std::exchange(innermost, this)) {}
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;
  ~Inside() { innermost = outer_; }

  /// Calls `visit(Lane&)` on the lanes in whose tasks the thread is, until it returns true.
  template <class Visit>
  static bool any_lane(Visit visit) {
    for (const Inside* inside = innermost; inside != nullptr; inside = inside->outer_) {
      if (inside->lane_.is_in_task() && visit(inside->lane_)) return true;
    }
    return false;
  }

 private:
  [[gnu::tls_model("initial-exec")]] static constinit thread_local const Inside* innermost;

  Lane& lane_;
  const Inside* outer_;
};

/// How many forks lie between the program's start and this process.
[[nodiscard]] unsigned fork_depth() noexcept;

}  // namespace weft::detail
