#include "schedulers/work_stealing.hpp"

#include "execution/ending.hpp"

#include <array>

namespace weft::detail {
namespace {

struct LaneQueue : Scheduler::PerLane {
  ReadyQueue queue;
  /// Set by a thief of cheap tasks or from a launcher, and otherwise zero. Until then no other even reads the queue,
  /// and afterwards only the one that renews this.
  alignas(line_pair) std::atomic<Nanoseconds> shut_until{};
  alignas(line_pair) Lane* next_victim = nullptr;  ///< The owner's, for its fair turns.
};

LaneQueue& queue_of(const Lane& lane) noexcept { return static_cast<LaneQueue&>(*lane.for_scheduler); }

/// It runs nothing of what it makes ready, and every theft slows down all that is still to be launched.
bool is_launcher(const Lane& lane) noexcept { return !lane.is_worker() && !lane.is_busy(); }

/// Takes a batch, keeps the oldest to run and queues the rest, where others can steal them in turn.
[[gnu::noinline]] WeakNode rob(Lane& thief, Lane& victim, Nanoseconds stamp, std::uint64_t epoch_limit) noexcept {
  thief.begin_work();
  union Room {
    Room() noexcept {}  // NOLINT(modernize-use-equals-default): that would clear 4 KiB for each theft.
    std::array<WeakNode, tuning::largest_steal> entries;
  } room;
  ReadyQueue& queue = queue_of(victim).queue;
  const auto [loot, epoch] = queue.steal(room.entries, is_launcher(victim), epoch_limit);
  // What a service makes ready has waited outside already.
  if (stamp != Nanoseconds{} &&
      ((loot.empty() && queue.empty()) || loot.size() == room.entries.size() || victim.is_service)) {
    queue_of(victim).shut_until.store({}, relaxed);
  } else if (stamp != Nanoseconds{} && loot.size() >= tuning::streaming_steal) {
    queue_of(victim).shut_until.store(stamp + tuning::steal_interval, relaxed);
  }
  if (loot.empty()) return {};
  thief.task_cost.time_next();
  for (const WeakNode& entry : loot.last(std::min(loot.size(), tuning::ready_prefetch_distance + 1))) {
    prefetch_for_write(entry.node, sizeof(Node));
  }
  if (const auto surplus = loot.first(loot.size() - 1); !surplus.empty()) {
    const Nanoseconds own_stamp = thief.task_cost.is_cheap() ? stamp : Nanoseconds{};
    if (auto& shut_until = queue_of(thief).shut_until; shut_until.load(relaxed) != own_stamp)
      shut_until.store(own_stamp, relaxed);
    try {
      queue_of(thief).queue.push(surplus, epoch);
    } catch (const std::bad_alloc&) {
      for (const WeakNode& entry : surplus) leave_unqueued(thief.core, entry);
    }
    // While they were in neither queue, a thread may have looked, found nothing and gone to sleep.
    thief.core.lot.announce(epoch, 1);
  }
  return loot.back();
}

WeakNode try_to_rob(Lane& thief, Lane& victim, Nanoseconds& now, std::uint64_t epoch_limit) noexcept {
  LaneQueue& theirs = queue_of(victim);
  Nanoseconds last = theirs.shut_until.load(relaxed);
  if (last == Nanoseconds{} && !theirs.queue.is_open()) return {};
  if (now == Nanoseconds{}) now = FastClock::now();
  if (!FastClock::has_come(last, now)) return {};
  const Nanoseconds stamp =
      thief.task_cost.is_cheap() || is_launcher(victim) ? now + tuning::steal_interval : Nanoseconds{};
  if (stamp != last && !theirs.shut_until.compare_exchange_strong(last, stamp, relaxed)) return {};
  return rob(thief, victim, stamp, epoch_limit);
}

/// Lets `find_lane` tell an entry from none.
struct Found {
  WeakNode entry;
  explicit operator bool() const noexcept { return entry.node != nullptr; }
};

WeakNode oldest_of_next_victim(Lane& thief, std::uint64_t epoch_limit) noexcept {
  Lane*& next = queue_of(thief).next_victim;
  const Nanoseconds now = FastClock::now();
  const auto take_oldest = [&](Lane& victim) {
    next = victim.next.load();
    LaneQueue& theirs = queue_of(victim);
    if (!FastClock::has_come(theirs.shut_until.load(relaxed), now) || theirs.queue.empty()) {
      return Found{};
    }
    thief.begin_work();
    return Found{theirs.queue.pop_oldest(epoch_limit)};
  };
  return (next != nullptr ? next : &thief)->find_lane(take_oldest).entry;
}

}  // namespace

// One of `threads` is left to a waiting caller, but there is always a worker.
WorkStealing::WorkStealing(Core& its_core, std::size_t slices)
    : Scheduler({.workers = std::max<std::size_t>(its_core.settings.threads, 2) - 1,
                 .shares_runs = its_core.settings.threads > 1,
                 .slices = std::clamp<std::size_t>(slices, 2, tuning::most_slices)}),
      core(its_core) {}

std::unique_ptr<Scheduler::PerLane> WorkStealing::make_per_lane() { return std::make_unique<LaneQueue>(); }

void WorkStealing::push(Lane& lane, const Ready& ready) {
  ReadyQueue& ranked = ready.priority == Priority::high ? high_ : low_;
  (ready.priority == Priority::normal ? queue_of(lane).queue : ranked).push({&ready.node, 1}, ready.epoch, ready.lot);
}

WeakNode WorkStealing::take(Lane& lane, Priority priority, std::uint64_t epoch_limit) noexcept {
  if (priority != Priority::normal) {
    ReadyQueue& ranked = priority == Priority::high ? high_ : low_;
    if (ranked.empty()) return {};
    lane.begin_work();
    return ranked.pop_oldest(epoch_limit);
  }
  if (ReadyQueue& own = queue_of(lane).queue; !own.empty()) {
    lane.begin_work();
    if (lane.turn % tuning::fairness_period == 0) {
      if (const WeakNode oldest = oldest_of_next_victim(lane, epoch_limit); oldest.node != nullptr) return oldest;
    }
    if (const WeakNode newest = own.pop_newest(epoch_limit); newest.node != nullptr) return newest;
  }
  Nanoseconds now{};
  const auto rob_one = [&](Lane& victim) { return Found{try_to_rob(lane, victim, now, epoch_limit)}; };
  return lane.find_lane(rob_one).entry;
}

bool WorkStealing::has_ready(Lane& lane, Priority priority, std::uint64_t epoch_limit) noexcept {
  if (priority != Priority::normal) return (priority == Priority::high ? high_ : low_).has(epoch_limit);
  return lane.find_lane([&](const Lane& other) { return queue_of(other).queue.has(epoch_limit); });
}

// A wait leaves the entry of what it claims behind, and whoever lost the race for an entry has its queue locked.
bool WorkStealing::is_crowded(Lane& lane) noexcept {
  queue_of(lane).queue.drop_newest_stale();
  return lane.find_lane([](const Lane& other) { return queue_of(other).queue.is_open(); });
}

bool WorkStealing::has_own_ready(Lane& lane) noexcept { return !queue_of(lane).queue.empty(); }

bool WorkStealing::has_idle_thread(Lane& lane) noexcept {
  return lane.find_lane([](const Lane& other) { return other.is_worker() && !other.is_spare && !other.is_busy(); });
}

}  // namespace weft::detail
