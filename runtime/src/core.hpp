#pragma once

#include "graph/epochs.hpp"
#include "graph/failure.hpp"
#include "hangs/watchdog.hpp"
#include "lane.hpp"
#include "log.hpp"
#include "observers/observer.hpp"
#include "schedulers/scheduler.hpp"
#include "settings.hpp"
#include "waiting/bystanders.hpp"
#include "waiting/wait_graph.hpp"

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

namespace weft::detail {

/// An id for a Core or a recording, by which its nodes are known. Unlike an address, it is never reused.
[[nodiscard]] std::uint64_t next_owner_id() noexcept;

/// Something that ends launches from a thread of its own: a GPU's queue.
class Service {
 public:
  virtual ~Service() = default;
  /// False until it has ended every launch that it was given.
  [[nodiscard]] virtual bool is_idle() = 0;
  /// Joins its thread and frees what it holds. Nothing is outstanding any more.
  virtual void stop() noexcept = 0;
};

/// The parts of one TaskSystem. Events and Devices share it, so it can outlive the TaskSystem, closed.
class Core : public std::enable_shared_from_this<Core> {
 public:
  /// Makes a Core and starts its threads.
  [[nodiscard]] static std::shared_ptr<Core> open(const Options& options);
  explicit Core(const Options& options);

  /// What the TaskSystem's destructor promises.
  void close(Lane& lane) noexcept;

  /// The calling thread's lane.
  [[nodiscard]] Lane& lane() { return last_lane.core_id == id ? *last_lane.lane : look_up_lane(*this); }

  /// Parks the thread of `lane`, which is in a wait. If that is the thread in `close`, this also looks for events that
  /// nobody will set.
  void sleep(Lane& lane);

  /// Keeps waits from falling asleep for a spin budget, because a burst of short GPU launches is under way. Waking a
  /// thread takes as long as thirty of them.
  void expect_news(Clock::time_point now) noexcept;

  /// The service under `key`, made on first use.
  Service& service(int key, const std::function<std::unique_ptr<Service>()>& make);

  [[nodiscard]] bool is_serial() const noexcept { return settings.variant == Variant::serial; }
  [[nodiscard]] bool is_inherited() const noexcept { return fork_depth() != fork_depth_; }
  /// Throws `std::logic_error` in a child process that inherited the Core.
  void require_own_process() const;
  /// Throws `std::logic_error` once the TaskSystem is gone.
  void require_open() const;

  const std::uint64_t id = next_owner_id();
  const Settings settings;
  const Log log;
  Observers observers{*this, settings, log};
  const std::unique_ptr<Shuffle> shuffle = settings.shuffle ? std::make_unique<Shuffle>(*settings.shuffle) : nullptr;
  std::unique_ptr<Scheduler> scheduler;
  Bystanders bystanders;
  alignas(line_pair) Epochs epochs{bystanders};
  /// Open Bulks of high priority. Workers read it between units.
  alignas(line_pair) std::atomic<std::size_t> urgent_bulks{0};
  alignas(line_pair) std::atomic<std::size_t> unset_events{0};
  Lanes lanes{*this};
  FailureLedger failures{log};
  WaitGraph wait_graph{log};
  Watchdog watchdog{*this};

 private:
  [[nodiscard]] bool is_stuck(Lane& closer);
  void fail_unset_events(Lane& closer);

  alignas(line_pair) unsigned fork_depth_ = fork_depth();
  std::atomic<Clock::time_point> news_due_{Clock::time_point()};
  std::atomic<Lane*> closer_{nullptr};
  std::atomic<bool> closed_{false};
  std::mutex services_mutex_;
  std::map<int, std::unique_ptr<Service>> services_;
};

}  // namespace weft::detail
