#pragma once

#include "search/searcher.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace weft::workloads::search {

/// Waits for a launch whose failure, if any, is already on its way to the caller.
inline void wait_quietly(TaskSystem& tasks, const Launch& launch) noexcept {
  try {
    tasks.wait(launch);
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

/// The slots of this process's workers. Each is a lane: a chain of batches, searched and then decoded.
class Lanes {
 public:
  /// Both must outlive it, and the workers must share one TaskSystem.
  Lanes(std::span<const Worker> workers, const Plan& plan) : Lanes(plan) {
    for (const Worker& worker : workers) {
      const Launch loaded = worker.searcher->load(worker.context, plan);
      for (std::size_t slot = 0; slot < worker.searcher->capacity().slots; ++slot) {
        lanes_.push_back({&worker, slot, loaded});
      }
    }
    // So that even a few batches go to different workers.
    std::ranges::sort(lanes_, {}, [](const Lane& lane) { return std::pair(lane.slot, lane.worker); });
  }
  Lanes(const Lanes&) = delete;
  Lanes& operator=(const Lanes&) = delete;
  ~Lanes() {
    for (const Lane& lane : lanes_) wait_quietly(lane.worker->context.tasks, lane.newest);
  }

  [[nodiscard]] std::size_t size() const noexcept { return lanes_.size(); }

  /// Returns the launch that calls `take`. The lane's last batch must have got that far.
  Launch start(std::size_t index, const Batch& batch, std::function<void(Findings)> take) {
    Lane& lane = lanes_[index];
    Searcher& searcher = *lane.worker->searcher;
    lane.newest = searcher.search(lane.worker->context, plan_, batch, lane.slot, {lane.newest});
    auto decode = [&searcher, batch, slot = lane.slot, take = std::move(take)](std::size_t) {
      take(searcher.decode(batch.points, slot));
    };
    lane.newest = lane.worker->context.tasks.launch(1, std::move(decode),
                                                    {.name = launch_name("decode", batch),
                                                     .after = {lane.newest},
                                                     .priority = Priority::high,
                                                     .reads = searcher.results(lane.slot)});
    return lane.newest;
  }

 private:
  /// Once this has run, a load that throws is followed by the destructor, which waits for the earlier ones.
  explicit Lanes(const Plan& plan) : plan_(plan) {}

  struct Lane {
    const Worker* worker;
    std::size_t slot;
    Launch newest;
  };

  const Plan& plan_;
  std::vector<Lane> lanes_;
};

}  // namespace weft::workloads::search
