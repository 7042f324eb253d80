#include "execution/lanes.hpp"

#include "execution/core.hpp"
#include "execution/wait_scratch.hpp"
#include "platform/thread_exit.hpp"

#include <pthread.h>

#include <thread>

namespace weft::detail {

constinit thread_local LastLane last_lane;
[[gnu::tls_model("initial-exec")]] constinit thread_local const Inside* Inside::innermost = nullptr;

namespace {

constexpr std::size_t reserved_lanes = 2;

constinit thread_local Binding* bindings = nullptr;
constinit std::atomic<unsigned> forks{0};

void give_lanes_back(void* /*unused*/) {
  last_lane = {};
  while (bindings != nullptr) {
    Binding* binding = std::exchange(bindings, bindings->next);
    if (const auto core = binding->core.lock(); core && !core->is_inherited()) {
      core->lanes.give_back(*binding);
    } else {
      delete binding;
    }
  }
}

void bind(Binding& binding) noexcept {
  binding.next = std::exchange(bindings, &binding);
  last_lane = {binding.core_id, binding.lane};
  binding.lane->thread = ThreadId::of_this_thread();
}

template <class Picked>
Binding* unbind(Picked picked) noexcept {
  Binding** link = &bindings;
  while (*link != nullptr && !picked(**link)) link = &(*link)->next;
  return *link != nullptr ? std::exchange(*link, (*link)->next) : nullptr;
}

}  // namespace

Lane::Lane(Core& system, std::size_t place)
    : core(system),
      number(place),
      for_scheduler(system.scheduler->make_per_lane()),
      frames(*this),
      observers(system.observers.any() ? &system.observers : nullptr),
      shuffle(system.shuffle.get()),
      forks_inline(observers == nullptr && shuffle == nullptr),
      skips_queues(shuffle == nullptr && !system.scheduler->traits.keeps_order),
      shares_runs(system.scheduler->traits.shares_runs),
      spin(system.settings.spin),
      groups(system.graph.groups) {
  for (Deal& deal : deals) deal.make_slots(system.scheduler->traits.slices);
}

Lane::~Lane() {
  while (unused_scratch) unused_scratch = std::move(unused_scratch->next_unused);
}

Lanes::~Lanes() {
  while (unused_ != nullptr) delete std::exchange(unused_, unused_->next);
}

Lane& Lanes::add(std::size_t home) {
  Lane& lane = *all_.emplace_back(std::make_unique<Lane>(core_, all_.size()));
  lane.home = home;
  lane.is_spare = home > core_.scheduler->traits.workers;
  if (all_.size() > 1) {
    lane.next.store(all_.front().get());
    all_[all_.size() - 2]->next.store(&lane);
  }
  return lane;
}

Lane& Lanes::add_worker(std::size_t home) {
  const std::scoped_lock lock(mutex_);
  return add(home);
}

void Lanes::keep_unused(std::size_t count) {
  for (Binding** link = &unused_; count != 0; --count, link = &(*link)->next) {
    if (*link != nullptr) continue;
    auto binding = std::make_unique<Binding>(Binding{core_.graph.id, core_.weak_from_this(), nullptr});
    binding->lane = &add(0);
    *link = binding.release();
  }
}

void Lanes::fill_reserve() {
  const std::scoped_lock lock(mutex_);
  keep_unused(reserved_lanes + 1);
}

Binding* Lanes::borrow(bool may_fail) {
  const std::scoped_lock lock(mutex_);
  try {
    keep_unused(reserved_lanes + 1);
  } catch (const std::bad_alloc&) {
    if (may_fail) throw;
  }
  return unused_ != nullptr ? std::exchange(unused_, unused_->next) : nullptr;
}

[[gnu::noinline]] Lane& Lanes::look_up(bool may_fail) {
  static const ThreadExitHook exit_hook(&give_lanes_back);
  core_.require_own_process();
  for (const Binding* binding = bindings; binding != nullptr; binding = binding->next) {
    if (binding->core_id != core_.graph.id) continue;
    last_lane = {binding->core_id, binding->lane};
    return *binding->lane;
  }
  const auto is_gone = [](const Binding& binding) { return binding.core.expired(); };
  while (const Binding* gone = unbind(is_gone)) delete gone;
  Binding* binding = borrow(may_fail);
  for (; binding == nullptr; binding = borrow(false)) std::this_thread::sleep_for(tuning::first_nap);
  exit_hook.arm(binding);
  bind(*binding);
  return *binding->lane;
}

void Lanes::give_back(Binding& binding) noexcept {
  binding.lane->thread = ThreadId{};
  const std::scoped_lock lock(mutex_);
  binding.next = std::exchange(unused_, &binding);
}

std::vector<const Lane*> Lanes::all() {
  const std::scoped_lock lock(mutex_);
  std::vector<const Lane*> lanes;
  lanes.reserve(all_.size());
  for (const auto& lane : all_) lanes.push_back(lane.get());
  return lanes;
}

WorkerBinding::WorkerBinding(Lane& lane) noexcept : binding_{lane.core.graph.id, lane.core.weak_from_this(), &lane} {
  bind(binding_);
}

WorkerBinding::~WorkerBinding() {
  unbind([&](const Binding& binding) { return &binding == &binding_; });
  binding_.lane->thread = ThreadId{};
  last_lane = {};
}

unsigned fork_depth() noexcept {
  // Forgetting the last lane sends the child's next call through look_up(), so the fast path needs no check.
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
    ++forks;
    last_lane = {};
  });
  return forks.load(std::memory_order_relaxed);
}

}  // namespace weft::detail
