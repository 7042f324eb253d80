#include "core.hpp"
#include "graph/running.hpp"
#include "platform/jitter.hpp"
#include "schedulers/idle_workers.hpp"
#include "schedulers/scheduler.hpp"

#include <pthread.h>

#include <algorithm>
#include <system_error>
#include <thread>

namespace weft::detail {
namespace {

constexpr std::size_t largest_steal = 256;
/// A worker takes its own newest launch, but this often somebody's oldest, so that nothing starves.
constexpr std::uint32_t fairness_period = 61;
constexpr std::chrono::microseconds spare_worker_delay{50};

/// The `spin` and `sleep` variants. Ready launches go to the queue of the thread that made them ready, and idle workers
/// steal. High and low priority have one shared queue each.
class PoolScheduler : public Scheduler {
 public:
  PoolScheduler(Core& core, bool sleeps)
      : core_(core), sleeps_(sleeps), size_(std::max<std::size_t>(core.settings.threads, 2) - 1), idle_(size_) {
    threads_.reserve(size_);
    try {
      for (std::uint32_t index = 0; index < size_; ++index) {
        threads_.emplace_back(
            [this, index, &lane = core.lanes.add_worker(index + 1)] { Worker(*this, lane, index).run(); });
      }
    } catch (const std::system_error& error) {
      join();
      throw std::system_error(error.code(), "the system would start only " + std::to_string(threads_.size()) + " of " +
                                                std::to_string(size_) + " worker threads");
    } catch (...) {
      join();
      throw;
    }
  }

  void submit(Lane& lane, const Ready& ready) override {
    ReadyQueue& ranked = ready.priority == Priority::high ? high_ : low_;
    ReadyQueue& queue = ready.priority == Priority::normal ? lane.queue : ranked;
    queue.push({&ready, 1});
    if (ready.lot != 0) queue.shuffle_newest();
    jitter();
    if (idle_.needs_searcher()) idle_.wake_one();
  }

  void share(Lane& /*lane*/, Opening opening) override { recruit_for(opening); }

  Ready take(Lane& lane, std::uint64_t epoch_limit) override {
    if (const Ready ready = high_.pop_oldest(epoch_limit)) return ready;
    if (const Ready ready = lane.queue.pop_newest(epoch_limit)) return ready;
    if (const Ready ready = lane.queue.pop_oldest(epoch_limit)) return ready;
    if (const Ready ready = rob_anyone(lane, epoch_limit)) return ready;
    return low_.pop_oldest(epoch_limit);
  }

  bool has_ready(Lane& lane, std::uint64_t epoch_limit) override {
    return high_.has(epoch_limit) || Lanes::find(lane, [&](Lane& other) { return other.queue.has(epoch_limit); }) ||
           low_.has(epoch_limit);
  }

  bool has_work_above(Lane& lane, Priority priority) noexcept override {
    return !high_.empty() || core_.urgent_bulks.load(std::memory_order_relaxed) != 0 ||
           (priority == Priority::low && has_normal_work(lane));
  }

  [[nodiscard]] bool is_alert() const noexcept override { return !core_.settings.spin.yields && idle_.sleepers() == 0; }

  [[nodiscard]] bool has_idle_thread(Lane& lane) const noexcept override {
    return Lanes::find(lane, [](const Lane& other) { return other.is_worker && !other.is_busy(); });
  }

  void stop() noexcept override { join(); }

 private:
  /// A queue entry or a way into a Bulk.
  struct Work {
    Ready ready{};
    Opening opening{};

    explicit operator bool() const noexcept { return ready || opening; }
  };

  class Worker {
   public:
    Worker(PoolScheduler& pool, Lane& lane, std::uint32_t index) noexcept
        : pool_(pool), lane_(lane), index_(index), next_victim_(&lane) {}

    void run() noexcept {
      pthread_setname_np(pthread_self(), ("weft-" + std::to_string(index_ + 1)).c_str());
      occupy(lane_);
      const SpinPolicy& spin = lane_.core.settings.spin;
      Patience& patience = lane_.patience;
      for (auto idle_since = Clock::now(); !pool_.stopping_.load(std::memory_order_relaxed);) {
        const auto now = Clock::now();
        if (sees_work(now) && !holds_back(now) && work()) {
          patience.spend(now - idle_since);
          idle_since = Clock::now();
          patience.earn(idle_since - now);
        } else if (pool_.sleeps_ && now - idle_since >= patience.allowance()) {
          patience.spend(now - idle_since);
          pool_.idle_.sleep(index_, searching_, [&](bool nobody_searches) {
            return pool_.stopping_.load() || (nobody_searches && pool_.has_any_work(lane_));
          });
          searching_ = true;
          idle_since = Clock::now();
        } else {
          if (!searching_ && pool_.idle_.sleepers() != 0) {
            pool_.idle_.begin_search();
            searching_ = true;
          }
          spin.pause();
        }
      }
    }

   private:
    /// Only reads, and so stays in this core's cache while nothing happens.
    [[nodiscard]] bool sees_work(Clock::time_point now) const noexcept {
      return Lanes::find(
                 lane_, [&](const Lane& other) { return other.bulks.find(any_bulk) || is_worth_a_look(other, now); }) ||
             !pool_.high_.empty() || !pool_.low_.empty();
    }

    /// A worker beyond the CPUs only displaces another, unless tasks block. So it joins a Bulk only once that has
    /// lasted, and searches meanwhile, which keeps the rest asleep.
    [[nodiscard]] bool holds_back(Clock::time_point now) noexcept {
      if (index_ == 0 || index_ + 1 < lane_.core.settings.cpus) return false;
      if (!watched_ || watched_.bulk->ticket.load(relaxed) != watched_.ticket) {
        watched_ = Lanes::find_bulk(lane_, any_bulk);
        watched_since_ = now;
      }
      return watched_ && now - watched_since_ < spare_worker_delay;
    }

    bool work() noexcept {
      const Busy busy(lane_);
      const Reach reach{.epoch_limit = every_epoch, .yields = true};
      bool worked = false;
      for (Work work = find_work(); work; work = find_work()) {
        jitter();
        if (std::exchange(searching_, false)) {
          pool_.idle_.end_search();
          jitter();
          if (work.ready && pool_.idle_.needs_searcher() && pool_.has_any_work(lane_)) pool_.idle_.wake_one();
        }
        if (work.ready) {
          help_with(lane_, work.ready.node, reach);
        } else {
          pool_.recruit_for(work.opening);
          execute(lane_, {.opening = work.opening}, reach);
        }
        worked = true;
      }
      return worked;
    }

    [[nodiscard]] Work find_work() noexcept {
      if (const Ready ready = pool_.high_.pop_oldest(every_epoch)) return {.ready = ready};
      if (lane_.core.urgent_bulks.load(std::memory_order_relaxed) != 0) {
        if (const Opening opening = find_bulk(lane_, Priority::high)) return {.opening = opening};
      }
      if (++turn_ % fairness_period == 0) {
        if (const Work work = oldest_of_next_victim()) return work;
      }
      if (const Ready ready = lane_.queue.pop_newest(every_epoch)) return {.ready = ready};
      if (const Ready ready = pool_.rob_anyone(lane_, every_epoch)) return {.ready = ready};
      if (const Opening opening = find_bulk(lane_, Priority::normal)) return {.opening = opening};
      const Opening low = find_bulk(lane_, Priority::low);
      if ((!low && pool_.low_.empty()) || has_normal_work(lane_)) return {};
      return low ? Work{.opening = low} : Work{.ready = pool_.low_.pop_oldest(every_epoch)};
    }

    [[nodiscard]] Work oldest_of_next_victim() noexcept {
      const auto now = Clock::now();
      return Lanes::find(*next_victim_, [&](Lane& victim) {
        next_victim_ = victim.next.load();
        const Ready ready = victim.queue.respite.is_over(now) ? victim.queue.pop_oldest(every_epoch) : Ready{};
        const auto is_not_low = [](Opening open) { return open.ticket.priority() != Priority::low; };
        return ready ? Work{.ready = ready} : Work{.opening = victim.bulks.find(is_not_low)};
      });
    }

    PoolScheduler& pool_;
    Lane& lane_;
    std::uint32_t index_;
    bool searching_ = false;
    std::uint32_t turn_ = 0;
    Lane* next_victim_;
    Opening watched_{};
    Clock::time_point watched_since_{};
  };

  /// A queue that was robbed is not even read until a thief has won the next look.
  [[nodiscard]] static bool is_worth_a_look(const Lane& victim, Clock::time_point now) noexcept {
    return victim.queue.respite.is_set() ? victim.queue.respite.is_over(now) : !victim.queue.empty();
  }

  [[nodiscard]] Ready rob_anyone(Lane& thief, std::uint64_t epoch_limit) {
    const auto now = Clock::now();
    return Lanes::find(thief, [&](Lane& victim) {
      return is_worth_a_look(victim, now) ? rob(thief, victim, now, epoch_limit) : Ready{};
    });
  }

  /// Takes a batch, keeps the oldest to run and queues the rest, where others can steal them in turn.
  [[nodiscard]] Ready rob(Lane& thief, Lane& victim, Clock::time_point now, std::uint64_t epoch_limit) {
    Respite& respite = victim.queue.respite;
    if (!respite.renew(now)) return {};
    if (thief.loot.empty()) thief.loot.resize(largest_steal);
    // A thread that is not a worker is probably still launching, not running what it launched.
    const std::span<Ready> loot = victim.queue.steal(thief.loot, !victim.is_worker, epoch_limit);
    // A GPU's watcher runs no tasks, and what it makes ready has waited for the device already.
    if (loot.empty() || loot.size() == largest_steal || victim.watches_device.load(relaxed)) respite.end();
    if (loot.empty()) return {};
    for (const Ready& ready : loot.last(std::min(loot.size(), ReadyQueue::prefetch_distance + 1))) {
      prefetch_for_write(ready.node.node, sizeof(Node));
    }
    if (loot.size() > 1) {
      thief.queue.respite.begin(now);
      thief.queue.push(loot.first(loot.size() - 1));
      // While they were in neither queue, a thread may have looked, found nothing and gone to sleep.
      if (idle_.needs_searcher()) idle_.wake_one();
      core_.bystanders.wake_for(std::ranges::min(loot, {}, &Ready::epoch).epoch);
    }
    return loot.back();
  }

  static bool any_bulk(Opening /*opening*/) noexcept { return true; }

  [[nodiscard]] static Opening find_bulk(Lane& lane, Priority priority) noexcept {
    return Lanes::find_bulk(lane, [&](Opening opening) { return opening.ticket.priority() == priority; });
  }

  [[nodiscard]] static bool has_normal_work(Lane& lane) noexcept {
    return Lanes::find(lane, [](const Lane& other) { return !other.queue.empty(); }) ||
           find_bulk(lane, Priority::normal);
  }

  [[nodiscard]] bool has_any_work(Lane& lane) const noexcept {
    return Lanes::find(lane, [](const Lane& other) { return !other.queue.empty() || other.bulks.find(any_bulk); }) ||
           !high_.empty() || !low_.empty();
  }

  /// The opener and each thread that joins wake up to two more, until there is a worker awake for every slice.
  void recruit_for(Opening opening) noexcept {
    jitter();
    if (idle_.sleepers() == 0) return;
    if (idle_.needs_searcher()) idle_.wake_one();
    if (core_.settings.spin.yields) return;
    const std::size_t wanted = opening.bulk->slices(opening.ticket) - 1;
    for (int woken = 0; woken < 2 && size_ - idle_.sleepers() < wanted; ++woken) idle_.wake_one();
  }

  void join() noexcept {
    stopping_.store(true);
    while (idle_.sleepers() != 0) idle_.wake_one();
    for (std::thread& thread : threads_) thread.join();
  }

  Core& core_;
  bool sleeps_;
  std::size_t size_;
  std::atomic<bool> stopping_{false};
  std::vector<std::thread> threads_;
  IdleWorkers idle_;
  ReadyQueue high_;
  ReadyQueue low_;
};

}  // namespace

std::unique_ptr<Scheduler> make_pool_scheduler(Core& core, bool sleeps) {
  return std::make_unique<PoolScheduler>(core, sleeps);
}

}  // namespace weft::detail
