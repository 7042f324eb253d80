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

/// For a locked node's list. Null unless there is one edge from here on, and it has not been cut.
Node* only_successor(const Edge* edge) noexcept {
  const bool is_alone = edge != nullptr && edge->next == nullptr && edge->predecessor.load(relaxed) != nullptr;
  return is_alone ? edge->successor : nullptr;
}

}  // namespace

DeviceQueue::Train::Train(GpuLaunch& engine, bool has_failed, std::size_t room) noexcept
    : engine_(engine),
      lane_(engine.queue->core_.lane_without_fail()),
      next_(has_failed ? nullptr : claim_with_follower(engine)),
      room_(lane_.observers == nullptr ? room : 1) {}

// Once the handles are gone no new successor or wait can appear, and the edges of a launch that is past stopping are
// not cut. So what this finds stays true.
DeviceQueue::GpuLaunch* DeviceQueue::Train::claim_with_follower(GpuLaunch& launch) const noexcept {
  constexpr std::uint32_t runtime_and_follower = 2;
  Node& device = *launch.node;
  const auto is_unseen = [&] { return device.references.load(std::memory_order_acquire) == runtime_and_follower; };
  if (device.closure_type->destroy != nullptr || !is_unseen()) return nullptr;
  const NodeLock device_lock(device);
  Node* successor = only_successor(device.successors.load(relaxed));
  if (successor == nullptr || successor->kind != Kind::device) return nullptr;
  // Its enqueue node must be waiting for ours alone. Its launcher is then done with its group and the vector.
  auto& follower = static_cast<GpuLaunch&>(*successor->offload);
  Node& enqueue = *Handles::node(launch.enqueue);
  const Node& next_enqueue = *Handles::node(follower.enqueue);
  const NodeLock enqueue_lock(enqueue);
  const Edge& newest = *enqueue.successors.load(relaxed);
  if (enqueue.failure != nullptr || newest.successor != &next_enqueue || newest.predecessor.load(relaxed) == nullptr ||
      only_successor(newest.next) != &device || next_enqueue.pending.load(std::memory_order_acquire) != 1 ||
      follower.predecessors.size() != 1 || !are_alike(device, *successor) || !is_unseen()) {
    return nullptr;
  }
  if (&launch != &engine_) {
    launch.is_past_stopping = true;
    launch.turnstile = nullptr;
    enqueue.count = 0;
  }
  return &follower;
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
  GpuLaunch* follower = claim_with_follower(*next_);
  if (follower == nullptr) return nullptr;
  last_ = std::exchange(next_, follower);
  if (engine_.length++ == 1) first_car_ = last_;
  lane_.frames.note_step();
  ensure_float_mode(last_->node->mode);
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
