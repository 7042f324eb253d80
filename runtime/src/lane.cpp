#include "lane.hpp"

#include "core.hpp"
#include "platform/thread_exit.hpp"

#include <pthread.h>

#include <algorithm>

namespace weft::detail {

constinit thread_local LastLane last_lane;

namespace {

struct Tenancy {
  std::uint64_t core_id;
  std::weak_ptr<Core> core;
  Lane* lane;
  bool is_borrowed;
};

constinit thread_local std::vector<Tenancy>* tenancies = nullptr;
constinit std::atomic<unsigned> forks{0};

void end_tenancies(void* /*unused*/) {
  const std::unique_ptr<std::vector<Tenancy>> ended(std::exchange(tenancies, nullptr));
  last_lane = {};
  for (const Tenancy& tenancy : *ended) {
    const auto core = tenancy.is_borrowed ? tenancy.core.lock() : nullptr;
    if (core && !core->is_inherited()) core->lanes.give_back(*tenancy.lane);
  }
}

/// `spawn` makes a thread for each slice. A pool's workers beyond the CPUs share the others' slices.
std::size_t most_slices(const Settings& settings) noexcept {
  if (settings.variant == Variant::spawn) return settings.threads;
  return std::min(settings.threads, std::max<std::size_t>(settings.cpus, 2));
}

void begin_tenancy(Lane& lane, bool is_borrowed) {
  static const ThreadExitHook exit_hook(&end_tenancies);
  if (tenancies == nullptr) {
    tenancies = new std::vector<Tenancy>;
    exit_hook.arm(tenancies);
  }
  std::erase_if(*tenancies, [](const Tenancy& tenancy) { return tenancy.core.expired(); });
  tenancies->push_back({lane.core.id, lane.core.weak_from_this(), &lane, is_borrowed});
  last_lane = {lane.core.id, &lane};
  lane.status.thread.store(ThreadId::of_this_thread(), std::memory_order_relaxed);
}

}  // namespace

Lane::Lane(Core& system, std::size_t place) noexcept
    : core(system),
      number(place),
      bulks(most_slices(system.settings), parker),
      observers(system.observers.any() ? &system.observers : nullptr),
      shuffle(system.shuffle.get()),
      credit(system.epochs),
      patience(system.settings.spin) {}

Lane& Lanes::add(bool is_worker, std::uint32_t home) {
  unused_.reserve(all_.capacity() + 1);  // So that give_back() cannot fail.
  Lane& lane = *all_.emplace_back(std::make_unique<Lane>(core_, all_.size()));
  lane.is_worker = is_worker;
  lane.home = home;
  if (all_.size() > 1) {
    lane.next.store(all_.front().get());
    all_[all_.size() - 2]->next.store(&lane);
  }
  return lane;
}

Lane& Lanes::add_worker(std::uint32_t home) {
  const std::scoped_lock lock(mutex_);
  return add(true, home);
}

Lane& Lanes::borrow() {
  const std::scoped_lock lock(mutex_);
  if (unused_.empty()) return add(false, 0);
  Lane& lane = *unused_.back();
  unused_.pop_back();
  lane.home = 0;
  return lane;
}

void Lanes::give_back(Lane& lane) noexcept {
  lane.status.thread.store({}, std::memory_order_relaxed);
  const std::scoped_lock lock(mutex_);
  unused_.push_back(&lane);
}

std::vector<const Lane*> Lanes::all() {
  const std::scoped_lock lock(mutex_);
  std::vector<const Lane*> lanes;
  lanes.reserve(all_.size());
  for (const auto& lane : all_) lanes.push_back(lane.get());
  return lanes;
}

Lane& look_up_lane(Core& core) {
  core.require_own_process();
  if (tenancies != nullptr) {
    for (const Tenancy& tenancy : *tenancies) {
      if (tenancy.core_id != core.id) continue;
      last_lane = {core.id, tenancy.lane};
      return *tenancy.lane;
    }
  }
  Lane& lane = core.lanes.borrow();
  begin_tenancy(lane, true);
  return lane;
}

void occupy(Lane& lane) { begin_tenancy(lane, false); }

void vacate(Lane& lane) noexcept {
  std::erase_if(*tenancies, [&](const Tenancy& tenancy) { return tenancy.lane == &lane; });
  last_lane = {};
}

unsigned fork_depth() noexcept {
  // Forgetting the last lane sends the child's next call through look_up_lane(), so the fast path needs no check.
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
    ++forks;
    last_lane = {};
  });
  return forks.load(std::memory_order_relaxed);
}

}  // namespace weft::detail
