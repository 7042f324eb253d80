// How a GPU launch becomes two nodes. streams.cpp, enqueueing.cpp and device_watcher.cpp take it from there.

#include "device/device_queue.hpp"

#include "device/callback_pace.hpp"
#include "device/train.hpp"
#include "execution/building.hpp"
#include "execution/ending.hpp"

#include <algorithm>

namespace weft::detail {
namespace {

std::uint8_t most_turns(const Settings& settings) noexcept {
  const std::size_t threads = std::min(settings.threads, settings.cpus * tuning::eighths_for_callbacks / 8);
  return static_cast<std::uint8_t>(std::clamp<std::size_t>(threads, 2, tuning::most_callbacks_at_once));
}

}  // namespace

DeviceQueue::GpuLaunch& DeviceQueue::GpuLaunch::make(DeviceQueue& queue) {
  std::unique_lock lock(pool_lock);
  GpuLaunch* launch = pool != nullptr ? std::exchange(pool, pool->next) : nullptr;
  lock.unlock();
  if (launch == nullptr) launch = new GpuLaunch;
  launch->queue = &queue;
  launch->gpu = &queue;
  const bool orders_by_itself = queue.core_.scheduler->traits.keeps_order || queue.core_.settings.shuffle;
  launch->turnstile = orders_by_itself ? nullptr : &queue.turnstile_;
  launch->next = nullptr;
  launch->is_past_stopping = false;
  launch->depth = 0;
  launch->length = 1;
  launch->stays_until = Clock::time_point::max();
  launch->is_overdue = false;
  launch->alike.store(nullptr, std::memory_order_relaxed);
  launch->follower.store(nullptr, std::memory_order_relaxed);
  return *launch;
}

void DeviceQueue::GpuLaunch::recycle() noexcept {
  enqueue = {};
  predecessors.clear();
  after.clear();
  const std::scoped_lock lock(pool_lock);
  next = std::exchange(pool, this);
}

DeviceQueue::DeviceQueue(Core& core, std::unique_ptr<DeviceApi> api, int ordinal)
    : core_(core), api_(std::move(api)), ordinal_(ordinal), most_turns_(most_turns(core.settings)) {
  for (std::vector<Stream*>& streams : free_streams_) streams.reserve(tuning::max_streams);
  watched_.reserve(tuning::max_streams);
  turnstile_.set_pace(calm_pace(most_turns_));
  watcher_ = Thread(ThreadTraits::of_service(), "weft-gpu", [this] { watch(); });
  core.pollers.add(*this);
}

void DeviceQueue::LaunchList::push_back(GpuLaunch& launch) noexcept {
  launch.next = nullptr;
  (empty() ? first_ : last_->next) = &launch;
  last_ = &launch;
}

DeviceQueue::GpuLaunch& DeviceQueue::LaunchList::pop_front() noexcept {
  return *std::exchange(first_, std::exchange(first_->next, nullptr));
}

void DeviceQueue::LaunchList::take_all_of(LaunchList& other) noexcept {
  if (other.empty()) return;
  (empty() ? first_ : last_->next) = std::exchange(other.first_, nullptr);
  last_ = other.last_;
}

DeviceQueue::GpuLaunch& DeviceQueue::gpu_launch_of(const Launch& launch) noexcept {
  return static_cast<GpuLaunch&>(*Handles::node(launch)->offload);
}

void DeviceQueue::GpuLaunch::note_stop() noexcept {
  queue->has_stopped_.store(true);
  queue->tell_watcher();
}

std::string DeviceQueue::GpuLaunch::whereabouts() const {
  const Stream* on = stream.load();
  return "device " + std::to_string(queue->ordinal_) + (on != nullptr ? ", stream " + std::to_string(on->number) : "");
}

Launch DeviceQueue::launch(Closure callback, const LaunchOptions& options, std::source_location where) {
  core_.require_open();
  Lane& lane = core_.lane();
  Blueprint blueprint = blueprint_of(Kind::tasks, 0, callback, options, where);
  return submit(lane, blueprint, options, [&](const Blueprint& final) { return launch(lane, final); });
}

Launch DeviceQueue::launch(Lane& lane, const Blueprint& blueprint) {
  if (lane.recorder != nullptr) return lane.recorder->add(blueprint, this);
  GpuLaunch& launch = GpuLaunch::make(*this);
  Launch handle;
  try {
    sort_predecessors(launch, blueprint.after);
    judge_width(launch);
    Blueprint device = blueprint;
    device.kind = Kind::device;
    device.count = 0;
    device.offload = &launch;
    if (device.lent_edges != nullptr) device.lent_edges += blueprint.after.size();
    PreparedLaunch prepared(lane, device, launch.predecessors.size() + 1);
    add_enqueue_node(lane, launch, blueprint);
    launch.after.assign(launch.predecessors.begin(), launch.predecessors.end());
    launch.after.push_back(launch.enqueue);
    handle = prepared.add(launch.after);
  } catch (...) {
    launch.recycle();
    throw;
  }
  launch.after.clear();
  launch.node = Handles::node(handle);
  launch.parts[0].store(launch.node, std::memory_order_relaxed);
  launch.parts[1].store(Handles::node(launch.enqueue), std::memory_order_relaxed);
  launch.parts[2].store(launch.predecessors.data(), std::memory_order_relaxed);
  Train::couple(launch);
  release_hold(lane, *Handles::node(launch.enqueue));
  return handle;
}

void DeviceQueue::sort_predecessors(GpuLaunch& launch, std::span<const Launch> after) {
  launch.after.reserve(after.size() + 1);
  for (const Launch& predecessor : after) {
    const Node* node = own_node(core_, predecessor);
    const bool on_this_gpu =
        node != nullptr && node->kind == Kind::device && !has_ended(node->phase()) && node->offload->gpu == this;
    launch.after.push_back(on_this_gpu ? node->offload->enqueue : predecessor);
    if (!on_this_gpu) continue;
    launch.predecessors.push_back(predecessor);
    GpuLaunch& earlier = gpu_launch_of(predecessor);
    earlier.follower.store(&launch, std::memory_order_release);
    launch.depth = std::max(launch.depth, earlier.depth + 1);
  }
}

// Its enqueue node has run, or was skipped.
void DeviceQueue::let_go(GpuLaunch& launch) noexcept {
  launch.predecessors.clear();  // Otherwise the last handle of a chain would keep all of it.
  if (launch.kept == nullptr) return;
  const std::scoped_lock lock(mutex_);
  if (Stream* kept = stop_keeping(launch)) put_down(*kept);
}

// The node is held until the device node exists.
void DeviceQueue::add_enqueue_node(Lane& lane, GpuLaunch& launch, const Blueprint& blueprint) {
  const auto end = [](GpuLaunch* ended) { ended->queue->let_go(*ended); };
  auto task = [own = std::unique_ptr<GpuLaunch, decltype(end)>(&launch)](std::size_t) { own->queue->enqueue(*own); };
  Blueprint enqueue = blueprint;
  enqueue.kind = Kind::enqueue;
  enqueue.count = 1;
  enqueue.closure = stored<decltype(task)>(task);
  enqueue.after = launch.after;
  enqueue.held = true;
  enqueue.offload = &launch;
  launch.enqueue = add_launch(lane, enqueue);
}

}  // namespace weft::detail
