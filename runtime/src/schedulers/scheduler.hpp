#pragma once

#include "graph/bulk.hpp"
#include "schedulers/ready.hpp"

#include <cstdint>
#include <memory>

namespace weft::detail {

struct Lane;

/// A variant: how ready work gets onto threads. Each call passes the calling thread's lane.
///
/// Waits do not go through here: they claim what they need from the graph itself.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  /// A launch has become ready. It must be published with a sequentially consistent write.
  virtual void submit(Lane& lane, const Ready& ready) = 0;
  /// The caller has opened a Bulk on its board, and other threads are welcome.
  virtual void share(Lane& lane, Opening opening) = 0;

  /// Removes a ready launch of an epoch up to `epoch_limit`, for a caller that would otherwise sleep.
  [[nodiscard]] virtual Ready take(Lane& lane, std::uint64_t epoch_limit) = 0;
  [[nodiscard]] virtual bool has_ready(Lane& lane, std::uint64_t epoch_limit) = 0;

  /// Whether work that outranks `priority`, which is not high, is short of threads. Asked between units.
  [[nodiscard]] virtual bool has_work_above(Lane& /*lane*/, Priority /*priority*/) noexcept { return false; }
  /// Whether the threads that own the other slices of a new Bulk are likely to join it at once.
  [[nodiscard]] virtual bool is_alert() const noexcept { return false; }
  /// Whether a thread of the scheduler's that is not busy is going to take up ready work.
  [[nodiscard]] virtual bool has_idle_thread(Lane& /*lane*/) const noexcept { return false; }

  /// Joins the threads. Nothing is outstanding any more.
  virtual void stop() noexcept {}
};

[[nodiscard]] std::unique_ptr<Scheduler> make_serial_scheduler();
[[nodiscard]] std::unique_ptr<Scheduler> make_spawn_scheduler(Core& core);
[[nodiscard]] std::unique_ptr<Scheduler> make_pool_scheduler(Core& core, bool sleeps);

}  // namespace weft::detail
