// Which stream and which markers a GPU launch gets, or where it queues for them. All but `take_stream` are called under
// DeviceQueue's mutex.

#include "device/device_queue.hpp"

#include "device/callback_pace.hpp"

#include <algorithm>

namespace weft::detail {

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

// A launch continues a predecessor's stream even while older ones queue. If it gave way to them, it might wait for long
// kernels that it does not depend on.
DeviceQueue::Stream* DeviceQueue::choose_stream(GpuLaunch& launch) {
  Stream* continued = stop_keeping(launch);
  Stream* unfinished = nullptr;
  for (const Launch& handle : launch.predecessors) {
    const GpuLaunch& predecessor = gpu_launch_of(handle);
    Stream* stream = predecessor.stream.load();
    if (stream == nullptr) continue;
    unfinished = stream;
    const bool is_open = !stream->is_taken && stream->newest == &predecessor;
    if (continued == nullptr && is_open && stream->priority == launch.node->priority) continued = stream;
  }
  if (continued == nullptr) return ask_for_free_stream(launch, unfinished);
  if (continued->in_flight >= tuning::max_in_flight_per_stream) {
    hold_for_retry(launch, continued->waiting_room);
    return nullptr;
  }
  return unfinished != nullptr && hold_back(launch, *continued, *unfinished) ? nullptr : continued;
}

// `unfinished` is the stream of a predecessor, if any is in flight.
DeviceQueue::Stream* DeviceQueue::ask_for_free_stream(GpuLaunch& launch, Stream* unfinished) {
  const bool is_branch = unfinished != nullptr;
  const std::size_t most_busy = is_branch ? tuning::max_streams_for_branches : tuning::max_streams;
  if (busy_streams_ < most_busy) return &take_free_stream(launch);
  short_priority_ = std::min<Priority>(short_priority_.value_or(Priority::low), launch.node->priority);
  launch.stays_until = Clock::time_point::max();
  hold_for_retry(launch, is_branch ? unfinished->branches : waiting_for_stream_);
  is_poll_wanted_.store(true, relaxed);
  if (!is_branch) tell_watcher();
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
  // The watcher's next poll could come too late.
  if (++busy_streams_ >= tuning::streams_to_calm) turnstile_.set_pace(calm_pace(most_turns_));
  return stream;
}

void DeviceQueue::free_stream(Stream& stream) noexcept {
  free_streams_[static_cast<std::size_t>(stream.priority)].push_back(&stream);
  if (--busy_streams_ < tuning::streams_to_calm) short_priority_.reset();
}

void DeviceQueue::put_down(Stream& stream) {
  stream.is_taken = false;
  if (stream.in_flight != 0) return;
  free_stream(stream);
  tell_watcher();
}

// One count for the watcher to release, and one that the task's thread releases once it has put the node back.
void DeviceQueue::hold_for_retry(GpuLaunch& launch, LaunchList& list) noexcept {
  Handles::node(launch.enqueue)->pending.fetch_add(2);
  list.push_back(launch);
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

}  // namespace weft::detail
