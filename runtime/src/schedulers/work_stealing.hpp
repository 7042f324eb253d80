#pragma once

#include "execution/core.hpp"
#include "execution/scheduler.hpp"
#include "schedulers/ready_queue.hpp"

namespace weft::detail {

/// The queues of the variants that have threads. A ready launch goes to the queue of the thread that made it ready, and
/// idle threads steal. High and low priority have one shared queue each.
class WorkStealing : public Scheduler {
 public:
  [[nodiscard]] std::unique_ptr<PerLane> make_per_lane() override;
  void push(Lane& lane, const Ready& ready) override;
  [[nodiscard]] WeakNode take(Lane& lane, Priority priority, std::uint64_t epoch_limit) noexcept override;
  [[nodiscard]] bool has_ready(Lane& lane, Priority priority, std::uint64_t epoch_limit) noexcept override;
  [[nodiscard]] bool is_crowded(Lane& lane) noexcept override;
  [[nodiscard]] bool has_own_ready(Lane& lane) noexcept override;
  [[nodiscard]] bool has_idle_thread(Lane& lane) noexcept override;

 protected:
  WorkStealing(Core& its_core, std::size_t slices);

  Core& core;

 private:
  ReadyQueue high_;
  ReadyQueue low_;
};

}  // namespace weft::detail
