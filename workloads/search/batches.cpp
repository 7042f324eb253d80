// A lane takes its next batch when it has decoded its last, so a fast device takes more of them and nobody waits for a
// slow batch. Whichever task changes the schedule makes the launches that this allows. The calling thread only waits
// for those in turn.

#include "search/batches.hpp"

#include "search/lanes.hpp"
#include "search/schedule.hpp"

#include <deque>
#include <mutex>
#include <utility>

namespace weft::workloads::search {
namespace {

Schedule::Sizing sizing_for(std::span<const Worker> workers) {
  const Worker& first = workers.front();
  return {.batch_work = first.searcher->batch_work(first.context),
          .buffer_hits = first.searcher->capacity().hits,
          .workers = workers.size()};
}

class Driver {
 public:
  Driver(std::span<const Worker> workers, const Search& search)
      : tasks_(workers.front().context.tasks),
        search_(search),
        plan_(search.problem, method_of(workers.front().searcher->version())),
        schedule_(plan_, search.range, sizing_for(workers)),
        lanes_(workers, plan_) {}
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  ~Driver() {
    {
      const std::scoped_lock lock(mutex_);
      is_stopped_ = true;
    }
    wait_quietly(tasks_, last_write_);
  }

  std::uint64_t run() {
    change([&] {
      for (std::size_t lane = 0; lane < lanes_.size(); ++lane) idle_lanes_.push_back(lane);
    });
    for (;;) {
      std::unique_lock lock(mutex_);
      if (launches_.empty()) return hit_count_;
      const Launch oldest = std::move(launches_.front());
      launches_.pop_front();
      const double share = schedule_.share_done();
      lock.unlock();
      if (search_.progress) search_.progress(share);
      tasks_.wait(oldest);
    }
  }

 private:
  /// Calls `edit` under the lock, then makes the launches that have become possible.
  template <class Edit>
  void change(const Edit& edit) {
    const std::scoped_lock lock(mutex_);
    if (is_stopped_) return;
    edit();
    while (auto released = schedule_.release()) {
      if (!released->hits.empty()) start_write(std::move(*released));
    }
    for (; !idle_lanes_.empty(); idle_lanes_.pop_front()) {
      const auto batch = schedule_.next();
      if (!batch) break;
      start_search(idle_lanes_.front(), *batch);
    }
  }

  void start_search(std::size_t lane, const Batch& batch) {
    launches_.push_back(lanes_.start(lane, batch, [this, lane, number = batch.number](Findings findings) {
      change([&] {
        schedule_.deposit(number, std::move(findings));
        idle_lanes_.push_back(lane);
      });
    }));
  }

  void start_write(Schedule::Released released) {
    auto write = [this, hits = std::move(released.hits)](std::size_t) {
      search_.sink(hits);
      hit_count_ += hits.size();
      change([&] { schedule_.written(hits.size()); });
    };
    last_write_ = tasks_.launch(
        1, std::move(write),
        {.name = launch_name("write", released.batch), .after = {last_write_}, .priority = Priority::high});
    launches_.push_back(last_write_);
  }

  TaskSystem& tasks_;
  const Search& search_;
  const Plan plan_;
  std::uint64_t hit_count_ = 0;  ///< The writes, which form a chain, add to it.

  std::mutex mutex_;  ///< Guards all below.
  bool is_stopped_ = false;
  Schedule schedule_;
  std::deque<std::size_t> idle_lanes_;
  std::deque<Launch> launches_;  ///< Not waited for yet. Only one of these, or the calling thread, adds to them.
  Launch last_write_;
  Lanes lanes_;  ///< Last, since its end waits for tasks that use the rest.
};

}  // namespace

std::uint64_t search_in_batches(std::span<const Worker> workers, const Search& search) {
  if (search.range.begin >= search.range.end) return 0;
  return Driver(workers, search).run();
}

}  // namespace weft::workloads::search
