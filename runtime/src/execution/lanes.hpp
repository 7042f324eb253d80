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

/// How many forks lie between the program's start and this process.
[[nodiscard]] unsigned fork_depth() noexcept;

}  // namespace weft::detail
