// The launching and enqueueing half of DeviceQueue. device_watcher.cpp has the other.

#include "device/device_queue.hpp"

#include "graph/ending.hpp"
#include "platform/jitter.hpp"

namespace weft::detail {
namespace {

constinit thread_local DeviceApi::Stream callback_stream = nullptr;

/// Makes the GPU current for the length of an enqueue.
class OnDevice {
 public:
  OnDevice(DeviceApi& api, std::atomic<int>& users) noexcept : api_(api), users_(users), previous_(api.enter()) {
    users_.fetch_add(1, std::memory_order_relaxed);
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() {
    users_.fetch_sub(1, std::memory_order_relaxed);
    api_.leave(previous_);
  }

 private:
  DeviceApi& api_;
  std::atomic<int>& users_;
  int previous_;
};

std::exception_ptr call_back(Node& device_node, DeviceApi::Stream stream) noexcept {
  static constinit const std::atomic<bool> never{false};
  std::atomic<std::size_t> index{0};
  std::exception_ptr error;
  const DeviceApi::Stream outer = std::exchange(callback_stream, stream);
  try {
    device_node.closure_type->run(device_node.closure(), 0, 1, never, index);
  } catch (...) {
    error = std::current_exception();
  }
  callback_stream = outer;
  return error;
}

/// One count for the watcher to release, and one that the task's thread releases once it has put the node back.
Node* hold_for_retry(const Offload& launch) noexcept {
  Node* node = Handles::node(launch.enqueue);
  node->pending.fetch_add(2);
  return node;
}

}  // namespace

void* current_stream() noexcept { return callback_stream; }

DeviceQueue::DeviceQueue(Core& core, std::unique_ptr<DeviceApi> api, int ordinal)
    : core_(core), api_(std::move(api)), ordinal_(ordinal), watcher_([this] { watch(); }) {}

DeviceQueue::GpuLaunch& DeviceQueue::gpu_launch_of(const Launch& launch) noexcept {
  return static_cast<GpuLaunch&>(*Handles::node(launch)->offload);
}

std::string DeviceQueue::GpuLaunch::whereabouts() const {
  const Stream* on = stream.load();
  return "device " + std::to_string(queue.ordinal_) + (on != nullptr ? ", stream " + std::to_string(on->number) : "");
}

Launch DeviceQueue::launch(Closure closure, const LaunchOptions& options, std::source_location where) {
  Lane& lane = core_.lane();
  Dependencies before_enqueue;
  Dependencies before_end;
  std::vector<Launch> on_this_gpu;
  for (const Launch& predecessor : options.after) {
    const Node* node = own_node(core_, predecessor);
    if (node != nullptr && node->kind == Kind::device && &gpu_launch_of(predecessor).queue == this &&
        !has_ended(node->phase())) {
      before_enqueue.push_back(node->offload->enqueue);
      before_end.push_back(predecessor);
      on_this_gpu.push_back(predecessor);
    } else {
      before_enqueue.push_back(predecessor);
    }
  }

  auto owned = std::make_unique<GpuLaunch>(*this);
  GpuLaunch& launch = *owned;
  auto task = [&launch, predecessors = std::move(on_this_gpu)](std::size_t) {
    launch.queue.enqueue(launch, predecessors);
  };
  Blueprint blueprint{.kind = Kind::enqueue,
                      .count = 1,
                      .closure = stored<decltype(task)>(task),
                      .name = options.name,
                      .priority = options.priority,
                      .where = where,
                      .after = before_enqueue,
                      .held = true};
  launch.enqueue = add_launch(lane, blueprint);
  Node& enqueue_node = *Handles::node(launch.enqueue);

  Launch handle;
  try {
    before_end.push_back(launch.enqueue);
    blueprint.kind = Kind::device;
    blueprint.count = 0;
    blueprint.closure = closure;
    blueprint.after = before_end;
    blueprint.held = false;
    blueprint.offload = owned.get();
    handle = add_launch(lane, blueprint);
  } catch (...) {
    if (const NodeLock lock{enqueue_node}) enqueue_node.count = 0;
    release_hold(lane, enqueue_node);
    throw;
  }
  owned.release()->node = Handles::node(handle);
  release_hold(lane, enqueue_node);
  return handle;
}

void DeviceQueue::require(DeviceApi::Code code, const GpuLaunch& launch) const {
  if (code != DeviceApi::success) std::rethrow_exception(api_->error(code, describe(*launch.node)));
}

void DeviceQueue::enqueue(GpuLaunch& launch, const std::vector<Launch>& predecessors) {
  const OnDevice on_device(*api_, enqueueing_);
  Stream* stream = take_stream(launch, predecessors);
  if (stream == nullptr) return;

  const std::exception_ptr thrown = call_back(*launch.node, stream->handle);
  const DeviceApi::Code launch_error = api_->take_last_error();
  // Even a callback that failed may have enqueued work, which the launch must outlast.
  const DeviceApi::Code record_error = api_->record(launch.marker, stream->handle);
  jitter();
  if (record_error == DeviceApi::success) {
    hand_to_watcher(launch, *stream);
  } else {
    api_->synchronize(stream->handle);  // Nothing else tells when the work is over. After a fault it returns at once.
    const std::scoped_lock lock(mutex_);
    free_markers_.push_back(launch.marker);
    put_down(*stream);
  }
  if (thrown) std::rethrow_exception(thrown);
  require(launch_error, launch);
  require(record_error, launch);
}

// Under the mutex throughout: the watcher must not recycle a predecessor's marker before the stream waits for it.
DeviceQueue::Stream* DeviceQueue::take_stream(GpuLaunch& launch, const std::vector<Launch>& predecessors) {
  const std::scoped_lock lock(mutex_);
  if (fault_ != DeviceApi::success) {
    std::rethrow_exception(api_->error(fault_, describe(*launch.node) + " cannot run: " + fault_context_));
  }
  Stream* stream = choose_stream(launch, predecessors);
  if (stream == nullptr) return nullptr;
  stream->is_taken = true;
  try {
    for (const Launch& handle : predecessors) {
      const GpuLaunch& predecessor = gpu_launch_of(handle);
      if (const Stream* other = predecessor.stream.load(); other != nullptr && other != stream) {
        require(api_->wait(stream->handle, predecessor.marker), launch);
      }
    }
    if (free_markers_.empty()) {
      require(api_->create_marker(launch.marker), launch);
    } else {
      launch.marker = free_markers_.back();
      free_markers_.pop_back();
    }
  } catch (...) {
    put_down(*stream);
    throw;
  }
  return stream;
}

DeviceQueue::Stream* DeviceQueue::choose_stream(GpuLaunch& launch, const std::vector<Launch>& predecessors) {
  for (const Launch& handle : predecessors) {
    const GpuLaunch& predecessor = gpu_launch_of(handle);
    Stream* stream = predecessor.stream.load();
    if (stream == nullptr || stream->is_taken || stream->in_flight.back() != &predecessor) continue;
    if (stream->in_flight.size() < max_in_flight_per_stream) return stream;
    stream->waiting_room.push_back(hold_for_retry(launch));
    return nullptr;
  }
  if (!free_streams_.empty()) {
    Stream* stream = free_streams_.back();
    free_streams_.pop_back();
    return stream;
  }
  if (streams_.size() < max_streams) {
    DeviceApi::Stream handle = nullptr;
    require(api_->create_stream(handle), launch);
    return &streams_.emplace_back(Stream{handle, streams_.size()});
  }
  waiting_for_stream_.push_back(hold_for_retry(launch));
  has_news_.store(true);
  watcher_parker_.unpark();
  return nullptr;
}

void DeviceQueue::hand_to_watcher(GpuLaunch& launch, Stream& stream) {
  launch.node->pending.fetch_add(1);  // Its edge from the enqueue node keeps the count above zero meanwhile.
  bool is_oldest = false;
  {
    const std::scoped_lock lock(mutex_);
    is_oldest = stream.in_flight.empty();
    launch.stream.store(&stream);
    stream.in_flight.push_back(&launch);
    put_down(stream);
  }
  if (!is_oldest) return;
  has_news_.store(true);
  watcher_parker_.unpark();
}

void DeviceQueue::put_down(Stream& stream) {
  stream.is_taken = false;
  if (!stream.in_flight.empty()) return;
  free_streams_.push_back(&stream);
  has_news_.store(true);
  watcher_parker_.unpark();
}

}  // namespace weft::detail
