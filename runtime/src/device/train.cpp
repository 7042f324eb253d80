#include "device/train.hpp"

#include "execution/finding.hpp"
#include "graph/edges.hpp"

#include <cstring>

namespace weft::detail {
namespace {

bool are_alike(const Node& a, const Node& b) noexcept {
  return a.where.file_name() == b.where.file_name() && a.where.line() == b.where.line() && a.priority == b.priority &&
         a.group == b.group && std::strcmp(a.name, b.name) == 0;
}

/// Out of line, so that the loop over a train's cars stays small.
[[gnu::noinline]] bool has_any_work(Lane& lane) noexcept { return has_work(lane, {.epoch_limit = every_epoch}); }

}  // namespace

void DeviceQueue::Train::couple(GpuLaunch& launch) noexcept {
  if (launch.predecessors.size() != 1 || launch.node->layout.has(Layout::has_timeout)) return;
  Node& predecessor = *Handles::node(launch.predecessors.front());
  const NodeLock lock(predecessor);
  const Edge* newest = lock ? predecessor.successors.load(relaxed) : nullptr;
  if (newest != launch.node->edges().data() || newest->next != nullptr || !are_alike(predecessor, *launch.node)) return;
  gpu_launch_of(launch.predecessors.front()).alike.store(&launch, std::memory_order_release);
}

DeviceQueue::Train::Train(GpuLaunch& engine, bool has_failed, std::size_t room) noexcept
    : engine_(engine),
      lane_(engine.queue->core_.lane_without_fail()),
      next_(has_failed ? nullptr : only_follower(engine)),
      room_(lane_.observers == nullptr ? room : 1) {}

// Once the handles are gone no new successor or wait can appear, so what this finds stays true.
DeviceQueue::GpuLaunch* DeviceQueue::Train::only_follower(const GpuLaunch& launch) noexcept {
  constexpr std::uint32_t runtime_and_follower = 2;
  GpuLaunch* follower = launch.alike.load(std::memory_order_acquire);
  const Node& device = *launch.node;
  if (follower == nullptr || device.references.load(std::memory_order_acquire) != runtime_and_follower) return nullptr;
  const bool is_only_successor = device.successors.load(relaxed) == follower->node->edges().data();
  const bool waits_for_no_other = Handles::node(follower->enqueue)->pending.load(std::memory_order_acquire) == 1;
  return is_only_successor && waits_for_no_other && device.closure_type->destroy == nullptr ? follower : nullptr;
}

// False if it has been stopped, or skipped because of another predecessor.
bool DeviceQueue::Train::board(GpuLaunch& launch) noexcept {
  Node& enqueue = *Handles::node(launch.enqueue);
  const NodeLock lock(enqueue);
  if (enqueue.failure != nullptr) return false;
  launch.is_past_stopping = true;
  launch.turnstile = nullptr;
  return true;
}

// Only the lines that a car needs, since each that is fetched pushes one of the driver's out of the nearest cache.
void DeviceQueue::Train::prefetch() const noexcept {
  if (engine_.length == room_) last_->prefetch_follower(1);
  const GpuLaunch* ahead = next_->alike.load(std::memory_order_acquire);
  if (ahead == nullptr) return;
  __builtin_prefetch(ahead->node);
  __builtin_prefetch(&ahead->node->count);  // The line with its closure.
  prefetch_for_write(Handles::node(ahead->enqueue));
  if (const GpuLaunch* further = ahead->alike.load(relaxed)) prefetch_for_write(further);
}

// A car must not pass work that would have started before it.
bool DeviceQueue::Train::may_go_on() const noexcept {
  if (engine_.turnstile == nullptr) [[unlikely]] {
    return !has_any_work(lane_);
  }
  return !engine_.turnstile->has_line() && !is_outranked(lane_, engine_.node->priority);
}

DeviceQueue::GpuLaunch* DeviceQueue::Train::add_car() noexcept {
  if (next_ == nullptr || engine_.length >= room_ || !may_go_on()) return nullptr;
  jitter();
  GpuLaunch* follower = only_follower(*next_);
  if (follower == nullptr || !board(*next_)) return nullptr;
  last_ = std::exchange(next_, follower);
  if (engine_.length++ == 1) first_car_ = last_;
  lane_.frames.note_step();
  ensure_float_mode(last_->node->mode);
  prefetch();
  return last_;
}

[[gnu::cold, gnu::noinline]] void DeviceQueue::Train::fail_car(const std::exception_ptr& error) noexcept {
  FailureLedger& failures = lane_.core.graph.failures;
  Node& car = *Handles::node(last_->enqueue);
  fail_node(car, *failures.make(error, &car));
  // Now, since a fault of the device would reach them sooner than the car's end does.
  for (Node* successor : {last_->node, Handles::node(next_->enqueue)}) inherit_failure(*successor, car, failures);
  room_ = 0;
}

void DeviceQueue::Train::depart() noexcept {
  if (first_car_ == nullptr) return;
  Node& engine = *Handles::node(engine_.enqueue);
  move_edge(*Handles::node(first_car_->enqueue), engine, *engine_.node);
  jitter();
  move_edge(*Handles::node(next_->enqueue), *Handles::node(last_->enqueue), engine);
  next_->predecessors.front() = Handles::share(*engine_.node);
}

}  // namespace weft::detail
