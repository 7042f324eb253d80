// What DeviceQueue does on the thread that runs an enqueue node: it finds a stream, and calls the callback.

#include "device/device_queue.hpp"

#include "device/train.hpp"
#include "execution/ending.hpp"
#include "platform/jitter.hpp"

#include <weft/detail/stream_table.hpp>

#include <algorithm>
#include <optional>

namespace weft::detail {
namespace {

struct CallbackPlace {
  DeviceApi::Stream stream = nullptr;
  std::size_t branch = 0;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local CallbackPlace callback_place;

[[noreturn, gnu::cold, gnu::noinline]] void throw_error(const DeviceApi& api, DeviceApi::Code code, const Node& node) {
  std::rethrow_exception(api.error(code, describe(node)));
}

/// Says for a scope where the callbacks that this thread calls are.
class InCallbacks {
 public:
  explicit InCallbacks(CallbackPlace place) noexcept : outer_(std::exchange(callback_place, place)) {}
  InCallbacks(const InCallbacks&) = delete;
  InCallbacks& operator=(const InCallbacks&) = delete;
  ~InCallbacks() { callback_place = outer_; }

 private:
  CallbackPlace outer_;
};

}  // namespace

void* current_stream() noexcept { return callback_place.stream; }

std::size_t current_branch() noexcept { return callback_place.branch; }

// A branch is a chain, as a stream would carry: an entry continues one whose last entry is among its predecessors.
std::shared_ptr<const DeviceGraph> DeviceQueue::capture(std::span<const Captured> launches) {
  std::vector<DeviceApi::Captured> entries;
  std::vector<std::optional<std::size_t>> branch_ending_at;
  std::size_t branches = 0;
  for (const auto& [description, callback, after] : launches) {
    const auto last =
        std::ranges::find_if(after, [&](std::size_t other) { return branch_ending_at[other].has_value(); });
    const std::size_t branch =
        last != after.end() ? std::exchange(branch_ending_at[*last], std::nullopt).value_or(0) : branches++;
    branch_ending_at.emplace_back(branch);
    const auto enqueue = [call = callback, branch](DeviceApi::Stream stream) {
      const InCallbacks place({stream, branch});
      call.type->run(call.source, 0, 1, nullptr);
    };
    entries.push_back({description, enqueue, after});
  }
  return api_->capture(entries);
}

// One count for the watcher to release, and one that the task's thread releases once it has put the node back.
void DeviceQueue::hold_for_retry(GpuLaunch& launch, LaunchList& list) noexcept {
  Handles::node(launch.enqueue)->pending.fetch_add(2);
  list.push_back(launch);
}

// The next launches of a chain are in their launcher's cache, and the driver's calls are time enough to fetch them.
void DeviceQueue::GpuLaunch::prefetch_follower(int distance) const noexcept {
  const GpuLaunch* ahead = this;
  while (distance-- != 0 && ahead != nullptr) ahead = ahead->follower.load(std::memory_order_acquire);
  if (ahead == nullptr) return;
  prefetch_for_write(ahead->parts[0].load(relaxed), sizeof(Node));
  prefetch_for_write(ahead->parts[1].load(relaxed), sizeof(Node));
  prefetch_for_write(ahead->parts[2].load(relaxed));
  if (const GpuLaunch* further = ahead->follower.load(relaxed)) prefetch_for_write(further, sizeof(GpuLaunch));
}

void DeviceQueue::require(DeviceApi::Code code, const GpuLaunch& launch) const {
  if (code != DeviceApi::success) throw_error(*api_, code, *launch.node);
}

std::exception_ptr DeviceQueue::call_back(GpuLaunch& launch) noexcept {
  try {
    launch.node->closure_type->run(launch.node->closure(), 0, 1, nullptr);
    require(api_->take_last_error(), launch);
    return nullptr;
  } catch (...) {
    static_cast<void>(api_->take_last_error());
    return std::current_exception();
  }
}

// The driver's call leaves nothing of this code in the nearest cache, so it should lie in one piece.
[[gnu::flatten, gnu::noinline]] void DeviceQueue::call_cars(Train& train) noexcept {
  while (GpuLaunch* car = train.add_car()) {
    count_chained();
    if (const std::exception_ptr error = call_back(*car)) [[unlikely]] {
      train.fail_car(error);
    }
  }
}

void DeviceQueue::enqueue(GpuLaunch& launch) {
  const OnDevice on_device(*api_);
  Stream* stream = take_stream(launch);
  if (stream == nullptr) return;
  if (const DeviceApi::Code code = wait_on_device(launch, *stream); code != DeviceApi::success) {
    abandon(launch, *stream);
    throw_error(*api_, code, *launch.node);
  }

  const InCallbacks place({stream->handle});
  is_enqueueing_.store(true, relaxed);
  static_cast<void>(api_->take_last_error());  // What other code left on this thread is not this launch's fault.
  launch.prefetch_follower(stream->room > 1 ? 2 : 1);  // A train looks at the launch behind each car.
  const std::exception_ptr error = call_back(launch);
  Train train(launch, error != nullptr, stream->room);
  call_cars(train);
  // Even a callback that failed may have enqueued work, which the launch must outlast.
  const DeviceApi::Code record_error = api_->record(launch.marker, stream->handle);
  is_enqueueing_.store(false, relaxed);
  jitter();
  if (record_error == DeviceApi::success) {
    hand_to_watcher(launch, *stream, train.has_follower());
    train.depart();
  } else {
    api_->synchronize(stream->handle);  // Nothing else tells when the work is over. After a fault it returns at once.
    abandon(launch, *stream);
  }
  if (error) std::rethrow_exception(error);
  require(record_error, launch);
}

DeviceQueue::Stream* DeviceQueue::take_stream(GpuLaunch& launch) {
  const std::scoped_lock lock(mutex_);
  if (fault_ != DeviceApi::success) {
    std::rethrow_exception(api_->error(fault_, describe(*launch.node) + " cannot run: " + fault_context_));
  }
  // A later stop finds it in the list that it may join now, or is seen below.
  Node& node = *Handles::node(launch.enqueue);
  Stream* stream = node.stop.load(relaxed) ? nullptr : choose_stream(launch);
  if (stream == nullptr) return nullptr;
  if (const NodeLock node_lock{node}) launch.is_past_stopping = node.failure == nullptr;
  if (!launch.is_past_stopping) {
    put_down(*stream);
    return nullptr;
  }
  stream->is_taken = true;
  const bool is_short = stream->enqueued - stream->in_flight > stream->alike_from;
  stream->room = is_short ? std::min(tuning::longest_train, tuning::max_in_flight_per_stream - stream->in_flight) : 1;
  launch.marker_users = 1;
  try {
    take_marker(launch.marker, launch);
    if (is_traced_) take_marker(launch.start_marker, launch);
  } catch (...) {
    release_markers(launch);
    put_down(*stream);
    throw;
  }
  borrow_markers(launch, *stream);
  return stream;
}

void DeviceQueue::take_marker(DeviceApi::Marker& marker, const GpuLaunch& launch) {
  if (free_markers_.empty()) {
    if (marker_count_ == free_markers_.capacity()) free_markers_.reserve(2 * marker_count_ + 16);
    require(api_->create_marker(marker, is_traced_), launch);
    ++marker_count_;
    return;
  }
  marker = free_markers_.back();
  free_markers_.pop_back();
}

void DeviceQueue::release_markers(GpuLaunch& launch) noexcept {
  if (--launch.marker_users != 0) return;
  for (DeviceApi::Marker* marker : {&launch.start_marker, &launch.marker}) {
    if (*marker != nullptr) free_markers_.push_back(std::exchange(*marker, nullptr));
  }
}

// One wait for each other stream is enough: for the last predecessor on it. That may pass before the stream waits for
// its marker, which no other launch must have recorded by then.
void DeviceQueue::borrow_markers(GpuLaunch& launch, const Stream& stream) noexcept {
  for (const Launch& handle : launch.predecessors) {
    const GpuLaunch& predecessor = gpu_launch_of(handle);
    Stream* other = predecessor.stream.load();
    if (other == nullptr || other == &stream) continue;
    const GpuLaunch*& last = other->to_wait_for;
    if (last == nullptr || last->position < predecessor.position) last = &predecessor;
  }
  for (Launch& handle : launch.predecessors) {
    GpuLaunch& predecessor = gpu_launch_of(handle);
    Stream* other = predecessor.stream.load();
    if (other == nullptr || other->to_wait_for != &predecessor) continue;
    other->to_wait_for = nullptr;
    ++predecessor.marker_users;
    std::swap(handle, launch.predecessors[launch.borrowed++]);
  }
}

void DeviceQueue::release_borrowed(GpuLaunch& launch) noexcept {
  while (launch.borrowed != 0) release_markers(gpu_launch_of(launch.predecessors[--launch.borrowed]));
}

// Not under the mutex, where a wait for the driver's own lock would stop every other callback.
DeviceApi::Code DeviceQueue::wait_on_device(GpuLaunch& launch, const Stream& stream) noexcept {
  for (const Launch& lender : std::span(launch.predecessors).first(launch.borrowed)) {
    const DeviceApi::Code code = api_->wait(stream.handle, gpu_launch_of(lender).marker);
    if (code != DeviceApi::success) return code;
  }
  if (!is_traced_) return DeviceApi::success;
  launch.started = Clock::now();
  return api_->record(launch.start_marker, stream.handle);
}

DeviceQueue::Stream* DeviceQueue::choose_stream(GpuLaunch& launch) {
  Stream* unfinished = nullptr;
  for (const Launch& handle : launch.predecessors) {
    const GpuLaunch& predecessor = gpu_launch_of(handle);
    Stream* stream = predecessor.stream.load();
    if (stream == nullptr) continue;
    unfinished = stream;
    if (stream->is_taken || stream->newest != &predecessor || stream->priority != launch.node->priority) continue;
    if (stream->in_flight < tuning::max_in_flight_per_stream) return stream;
    hold_for_retry(launch, stream->waiting_room);
    return nullptr;
  }
  if (unfinished != nullptr && busy_streams_ >= tuning::max_streams_for_branches) {
    hold_for_retry(launch, unfinished->branches);
    return nullptr;
  }
  if (busy_streams_ < tuning::max_streams) return &take_free_stream(launch);
  hold_for_retry(launch, waiting_for_stream_);
  tell_watcher();
  return nullptr;
}

DeviceQueue::Stream& DeviceQueue::take_free_stream(const GpuLaunch& launch) {
  const Priority priority = launch.node->priority;
  std::vector<Stream*>& unused = free_streams_[static_cast<std::size_t>(priority)];
  if (unused.empty()) {
    Stream& made = streams_.emplace_back(Stream{nullptr, streams_.size(), priority});
    const DeviceApi::Code code = api_->create_stream(made.handle, priority);
    if (code != DeviceApi::success) streams_.pop_back();
    require(code, launch);
    unused.push_back(&made);
  }
  Stream& stream = *unused.back();
  unused.pop_back();
  ++busy_streams_;
  return stream;
}

void DeviceQueue::free_stream(Stream& stream) noexcept {
  free_streams_[static_cast<std::size_t>(stream.priority)].push_back(&stream);
  --busy_streams_;
}

void DeviceQueue::hand_to_watcher(GpuLaunch& launch, Stream& stream, bool has_alike_follower) {
  launch.node->pending.fetch_add(1);  // Its edge from the enqueue node keeps the count above zero meanwhile.
  if (is_traced_) {
    core_.observers.tell(&Observer::reached_device, *launch.node, DeviceSpan{ordinal_, stream.number, launch.started});
  }
  bool is_oldest = false;
  bool ends_burst = false;
  {
    const std::scoped_lock lock(mutex_);
    is_oldest = stream.in_flight == 0;
    stream.in_flight += launch.length;
    launch.position = stream.enqueued;
    stream.enqueued += launch.length;
    ends_burst =
        launch.position - stream.alike_from >= tuning::shortest_burst && launch.follower.load(relaxed) == nullptr;
    if (!has_alike_follower) stream.alike_from = stream.enqueued;
    if (!launch.predecessors.empty() || turnstile_.has_line()) count_chained();
    launch.stream.store(&stream, std::memory_order_release);
    (is_oldest ? stream.oldest : stream.newest->next) = &launch;
    stream.newest = &launch;
    release_borrowed(launch);
    put_down(stream);
  }
  if (ends_burst) has_burst_ended_.store(true, relaxed);
  if (is_oldest) tell_watcher();
}

void DeviceQueue::abandon(GpuLaunch& launch, Stream& stream) {
  const std::scoped_lock lock(mutex_);
  release_borrowed(launch);
  release_markers(launch);
  put_down(stream);
}

void DeviceQueue::tell_watcher() noexcept {
  has_news_.store(true);
  watcher_parker_.unpark();
}

void DeviceQueue::put_down(Stream& stream) {
  stream.is_taken = false;
  if (stream.in_flight != 0) return;
  free_stream(stream);
  tell_watcher();
}

}  // namespace weft::detail
