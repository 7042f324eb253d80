// What keeps a wide GPU graph in order when the streams run out.
//
// Streams share a few hardware queues, which run in order. A launch that gets no stream reaches them late, and would
// stand there behind later steps of its own graph, which wait for it in turn. So during a shortage a *join*, a launch
// with several predecessors on this GPU, *stays back* on the host until those have passed, and the queues hold only
// what can run. Meanwhile it may *keep* the stream that it would have continued, so that long kernels do not get it.
//
// The watcher ends both after a while: the predecessors may be waiting for the join's callback, and a join that is
// ready may find no thread. A narrow graph never stays back. It is not what uses up the streams, and between two of its
// steps it would have nothing in flight and lose its own.

#include "device/device_queue.hpp"

#include "execution/ending.hpp"

#include <algorithm>

namespace weft::detail {

// About a step's worth of joins is launched between a join and the latest of its predecessors.
void DeviceQueue::judge_width(GpuLaunch& launch) noexcept {
  launch.joins_so_far = joins_launched_.load(relaxed);
  launch.is_in_wide_graph = false;
  std::uint64_t latest = 0;
  for (const Launch& handle : launch.predecessors) {
    const GpuLaunch& predecessor = gpu_launch_of(handle);
    launch.is_in_wide_graph |= predecessor.is_in_wide_graph;
    latest = std::max(latest, predecessor.joins_so_far);
  }
  if (launch.predecessors.size() < 2) return;
  launch.is_in_wide_graph |= launch.joins_so_far >= latest + tuning::wide_step;
  joins_launched_.store(++launch.joins_so_far, relaxed);
}

// Under the mutex, like the next two. `unfinished` has a predecessor in flight. If this returns true, the launch is
// tried again when that stream moves on.
bool DeviceQueue::hold_back(GpuLaunch& launch, Stream& continued, Stream& unfinished) noexcept {
  if (!short_priority_ || !launch.is_in_wide_graph) return false;
  const auto now = Clock::now();
  // It is passed on, or each join of a long chain would stay back for as long again.
  launch.is_overdue = now >= launch.stays_until || std::ranges::any_of(launch.predecessors, [](const Launch& handle) {
                        const GpuLaunch& predecessor = gpu_launch_of(handle);
                        return predecessor.stream.load() != nullptr && predecessor.is_overdue;
                      });
  if (launch.is_overdue || launch.predecessors.size() == 1) return false;
  if (is_host_behind_ || launch.node->priority < *short_priority_) return false;
  launch.stays_until = std::min(launch.stays_until, now + tuning::stay);
  if (kept_streams_ < (waiting_for_stream_.empty() ? tuning::max_streams_for_branches : tuning::streams_always_kept)) {
    launch.kept = &continued;
    continued.keeper = &launch;
    continued.is_taken = true;
    ++kept_streams_;
  } else {
    put_down(continued);
  }
  hold_for_retry(launch, unfinished.branches);
  is_poll_wanted_.store(true, relaxed);
  return true;
}

// Returns the stream that it still had, if any, which the caller must use or put down.
DeviceQueue::Stream* DeviceQueue::stop_keeping(GpuLaunch& launch) noexcept {
  Stream* kept = std::exchange(launch.kept, nullptr);
  if (kept == nullptr || kept->keeper != &launch) return nullptr;
  take_back(*kept);
  return kept;
}

void DeviceQueue::take_back(Stream& kept) noexcept {
  kept.keeper = nullptr;
  kept.is_taken = false;
  --kept_streams_;
}

void DeviceQueue::end_long_stays(Lane& lane, Clock::time_point now) noexcept {
  if (now < last_look_at_joins_ + tuning::stay) return;
  const auto last_look = std::exchange(last_look_at_joins_, now);
  {
    const std::scoped_lock lock(mutex_);
    if (busy_streams_ < tuning::max_streams_for_branches) short_priority_.reset();
    for (Stream& stream : streams_) {
      to_retry_.take_of(stream.branches, [&](const GpuLaunch& launch) { return now >= launch.stays_until; });
      // However late this look is, a join that it has only now released must have its chance.
      if (stream.keeper == nullptr || last_look < stream.keeper->stays_until) continue;
      take_back(stream);
      put_down(stream);
    }
  }
  if (to_retry_.empty()) return;
  const Busy busy(lane);
  while (!to_retry_.empty()) release_hold(lane, *Handles::node(to_retry_.pop_front().enqueue));
}

}  // namespace weft::detail
