// DeviceQueue's watcher thread. It polls markers, because a host callback takes twice as long to arrive and never
// does after a fault.
//
// While every CPU runs tasks, each of its wake-ups interrupts one, and nobody can use its news before a task has ended.
// So it lets workers poll between their tasks, and naps longer for as long as they do and no thread is idle. No result
// depends on them: a nap always ends by itself.

#include "device/device_queue.hpp"

#include "device/callback_pace.hpp"
#include "device/poll_pacing.hpp"
#include "execution/ending.hpp"
#include "graph/edges.hpp"
#include "platform/jitter.hpp"

#include <sys/prctl.h>

#include <algorithm>

namespace weft::detail {
namespace {

/// Whether every CPU is running tasks, so that the watcher can spin only in place of one.
bool are_all_cpus_busy(Lane& lane) noexcept {
  std::size_t busy = 0;
  const bool one_is_idle = lane.find_lane([&](const Lane& other) {
    const bool is_busy = other.is_busy();
    busy += is_busy ? 1 : 0;
    return !is_busy && other.is_worker() && !other.is_spare;
  });
  return !one_is_idle && busy >= lane.core.settings.cpus;
}

}  // namespace

void DeviceQueue::watch() noexcept {
  prctl(PR_SET_TIMERSLACK, 1000UL);  // The default 50 µs would triple the shortest nap.
  Lane& lane = core_.lane_without_fail();
  lane.is_service = true;
  polling_.lock();  // And stays so, since no poll may follow a stop.
  api_->as_poller([&] { poll_until_stopped(lane); });
}

void DeviceQueue::poll_until_stopped(Lane& lane) noexcept {
  const SpinPolicy& spin = core_.settings.spin;
  BurstDetector bursts;
  RightOfWay right_of_way;
  bool is_crowded = false;  // Holding a poll back would then take a task's CPU.
  while (!stopping_.load()) {
    const auto now = Clock::now();
    const bool has_line = turnstile_.has_line();
    if (has_line) keep_turnstile(lane, now);
    end_long_stays(lane, now);
    if (is_poll_wanted_.load(relaxed) && is_poll_wanted_.exchange(false, relaxed)) bursts.end(chained_);
    is_crowded = is_crowded && are_all_cpus_busy(lane);
    if (!is_crowded && !bursts.lets_poll(now, chained_)) {
      last_change_ = now;
      core_.expect_news();
      spin.pause();
      continue;
    }
    if (!is_crowded && !right_of_way.lets_poll(now, is_enqueueing_.load(relaxed))) {
      spin.pause();
      continue;
    }
    const DeviceApi::Code fault = query_markers();
    bursts.note_poll(now);
    pace_callbacks();
    if (retire_passed(lane, fault)) {
      last_change_ = Clock::now();
    } else if (has_news_.load()) {
      spin.pause();
    } else {
      is_crowded = are_all_cpus_busy(lane);
      rest(now - last_change_, has_line, is_crowded);
    }
  }
}

// Between two polls, once nothing has happened for `quiet`.
void DeviceQueue::rest(Nanoseconds quiet, bool has_line, bool is_crowded) noexcept {
  const SpinPolicy& spin = core_.settings.spin;
  const Nanoseconds busy_nap = std::exchange(busy_nap_, tuning::busy_poll_nap);
  const bool is_due = has_line || quiet < (watched_.empty() ? 2 : tuning::budgets_for_a_kernel) * spin.budget;
  if (is_due && !is_crowded) {
    if (!watched_.empty()) core_.expect_news();
    return spin.pause();
  }
  if (watched_.empty() && !has_line && !saw_keepers_ && (!is_crowded || quiet >= tuning::idle_busy_naps * busy_nap)) {
    watcher_parker_.park();
    return;
  }
  const Nanoseconds least = !is_crowded ? tuning::shortest_poll_nap : has_line ? tuning::busy_poll_nap : busy_nap;
  const Nanoseconds nap =
      has_line ? least : std::clamp(quiet / tuning::poll_nap_share, least, tuning::longest_poll_nap);
  if (is_crowded && nap == least) return leave_polls_to_workers(nap);
  watcher_parker_.park(nap);
}

void DeviceQueue::leave_polls_to_workers(Nanoseconds nap) noexcept {
  has_worker_polled_ = false;
  is_back_soon_.store(true);
  workers_poll_at_.store(FastClock::now() + tuning::worker_poll_interval, relaxed);
  undisturbed_nap_.store(nap, relaxed);
  polling_.unlock();
  const bool is_woken = watcher_parker_.park(nap);
  while (!polling_.try_lock()) std::this_thread::sleep_for(tuning::shortest_poll_nap);  // Its holder needs the CPU.
  const bool none_was_idle = undisturbed_nap_.exchange({}, relaxed) == nap;
  workers_poll_at_.store({}, relaxed);
  is_back_soon_.store(false);
  if (has_worker_polled_ && none_was_idle && !is_woken) busy_nap_ = std::min(2 * nap, tuning::longest_busy_nap);
}

void DeviceQueue::poll_between_tasks(Lane& lane) noexcept {
  const Nanoseconds due = workers_poll_at_.load(relaxed);
  if (due == Nanoseconds{} || !FastClock::has_come(due, FastClock::now())) return;
  const std::unique_lock lock(polling_, std::try_to_lock);
  if (!lock) return;
  has_worker_polled_ = true;
  workers_poll_at_.store(FastClock::now() + tuning::worker_poll_interval, relaxed);
  if (turnstile_.has_line()) keep_turnstile(lane, Clock::now());
  api_->as_poller([&] {
    const DeviceApi::Code fault = query_markers();
    pace_callbacks();
    if (retire_passed(lane, fault)) last_change_ = Clock::now();
  });
}

bool DeviceQueue::poll_when_idle(Lane& /*lane*/) noexcept {
  if (undisturbed_nap_.load(relaxed) != Nanoseconds{} &&
      undisturbed_nap_.exchange({}, relaxed) > tuning::busy_poll_nap) {
    watcher_parker_.unpark();
  }
  return false;
}

void DeviceQueue::tell_watcher() noexcept {
  has_news_.store(true);
  call_watcher();
}

// A watcher that is not woken clears `is_back_soon_` later than this has read it, and then looks for news and a line.
void DeviceQueue::call_watcher() noexcept {
  if (!is_back_soon_.load() || !are_all_cpus_busy(core_.lane_without_fail())) watcher_parker_.unpark();
}

// While nothing moves, twice as many overtake each time, so that a wait soon gets to its launch in any backlog.
void DeviceQueue::keep_turnstile(Lane& lane, Clock::time_point now) noexcept {
  if (now < next_look_at_line_) return;
  next_look_at_line_ = now + tuning::longest_turn;
  const bool has_moved = turnstile_.look();
  const std::size_t overtakers = has_moved ? 0 : next_overtakers_;
  next_overtakers_ = has_moved ? 0 : 2 * overtakers + 1;
  const Busy busy(lane);
  while (Node* next = turnstile_.call_next()) give_up_claim(lane, *next);
  for (std::size_t count = 0; count < overtakers; ++count) {
    Node* next = turnstile_.overtake();
    if (next == nullptr) return;
    give_up_claim(lane, *next);
  }
}

// After a poll, like the next.
std::size_t DeviceQueue::count_dry() const noexcept {
  const auto is_dry = [](const Watched& one) { return one.passed == one.newest; };
  return static_cast<std::size_t>(std::ranges::count_if(watched_, is_dry));
}

void DeviceQueue::pace_callbacks() noexcept {
  if (!watched_.empty()) turnstile_.set_pace(pace_for(watched_.size(), count_dry(), most_turns_));
}

// Only the poller retires launches, so it can query them without the mutex. Where the device is the slower side, the
// strides grow, so that a watcher which has fallen behind is soon level again, and not only once all has ended.
const DeviceQueue::GpuLaunch* DeviceQueue::find_passed(const Watched& watched, DeviceApi::Code& fault) noexcept {
  const auto has_passed = [&](const GpuLaunch* launch) {
    const DeviceApi::Code code = api_->query(launch->marker);
    if (code != DeviceApi::success && code != DeviceApi::not_ready) fault = code;
    return code == DeviceApi::success;
  };
  if (watched.had_caught_up && watched.newest != watched.oldest && has_passed(watched.newest)) return watched.newest;
  const GpuLaunch* passed = nullptr;
  std::size_t stride = 1;
  for (const GpuLaunch* next = watched.oldest; passed != watched.newest && has_passed(next);) {
    passed = next;
    for (std::size_t left = stride; left != 0 && next != watched.newest; --left) next = next->next;
    stride *= tuning::poll_stride_growth;
  }
  return passed;
}

// Under the mutex.
void DeviceQueue::look_at_streams() noexcept {
  chained_then_ = chained_.load(relaxed);
  saw_keepers_ = kept_streams_ != 0;
  watched_.clear();
  for (Stream& stream : streams_) {
    if (stream.in_flight != 0) watched_.push_back({&stream, stream.oldest, stream.newest, stream.had_caught_up});
  }
}

DeviceApi::Code DeviceQueue::query_markers() noexcept {
  // After a pause, most of what was enqueued meanwhile has passed too.
  if (chained_.load(relaxed) - chained_then_ >= tuning::shortest_burst ||
      (is_back_soon_.load(relaxed) && has_news_.load(relaxed))) {
    const std::scoped_lock lock(mutex_);
    look_at_streams();
  }
  DeviceApi::Code fault = DeviceApi::success;
  for (Watched& watched : watched_) watched.passed = find_passed(watched, fault);
  return fault;
}

bool DeviceQueue::retire_passed(Lane& lane, DeviceApi::Code fault) {
  bool any_passed = false;
  for (const Watched& watched : watched_) {
    if (watched.passed == nullptr) continue;
    any_passed = true;
    // The enqueueing thread has their lines, and would wait at the mutex through every miss.
    for (const GpuLaunch* launch = watched.oldest; launch != watched.passed; launch = launch->next) {
      prefetch_for_write(launch, sizeof(GpuLaunch));
    }
  }
  if (!any_passed && fault == DeviceApi::success && !has_news_.load()) return false;

  jitter();
  const Busy busy(lane);
  bool has_stopped = false;
  {
    const std::scoped_lock lock(mutex_);
    is_host_behind_ = count_dry() * tuning::dry_share_to_run_ahead > watched_.size();
    for (const Watched& watched : watched_) {
      if (watched.passed == nullptr) continue;
      watched.stream->had_caught_up = watched.passed == watched.newest;
      while (watched.passed->stream.load() != nullptr) retire_oldest(*watched.stream);
    }
    if (fault != DeviceApi::success) fail_in_flight(fault);

    std::size_t retries = 0;
    for (; busy_streams_ + retries < tuning::max_streams && !waiting_for_stream_.empty(); ++retries) {
      to_retry_.push_back(waiting_for_stream_.pop_front());
    }
    // A launch that is released may be cancelled, or wait long for a thread, so the others cannot count on it to
    // take the stream and bring us back here.
    has_news_.store(retries != 0 && !waiting_for_stream_.empty());

    has_stopped = has_stopped_.exchange(false);  // After that store, which may have wiped out the news of it.
    if (has_stopped) retry_stopped();

    look_at_streams();
  }
  while (!passed_.empty()) release_hold(lane, *passed_.pop_front().node);
  while (!to_retry_.empty()) release_hold(lane, *Handles::node(to_retry_.pop_front().enqueue));
  if (has_stopped) turnstile_.withdraw_stopped([&](Node& node) { give_up_claim(lane, node); });
  return true;
}

void DeviceQueue::retry_stopped() noexcept {
  const auto is_stopped = [](const GpuLaunch& launch) { return Handles::node(launch.enqueue)->stop.load(relaxed); };
  to_retry_.take_of(waiting_for_stream_, is_stopped);
  for (Stream& stream : streams_) {
    to_retry_.take_of(stream.waiting_room, is_stopped);
    to_retry_.take_of(stream.branches, is_stopped);
  }
}

void DeviceQueue::retire_oldest(Stream& stream) {
  GpuLaunch& launch = *std::exchange(stream.oldest, stream.oldest->next);
  prefetch_for_write(launch.node, sizeof(Node));
  stream.in_flight -= launch.length;
  launch.stream.store(nullptr);
  if (is_traced_ && fault_ == DeviceApi::success) {
    if (const auto times = clock_.times(*api_, launch.start_marker, launch.marker, launch.started)) {
      core_.observers.tell(&Observer::ran_on_device, *launch.node,
                           DeviceSpan{ordinal_, stream.number, times->first, times->second});
    }
  }
  release_markers(launch);
  passed_.push_back(launch);
  to_retry_.take_all_of(stream.branches);
  if (stream.in_flight <= tuning::max_in_flight_per_stream / 2) to_retry_.take_all_of(stream.waiting_room);
  if (stream.in_flight == 0 && !stream.is_taken) free_stream(stream);
}

std::string DeviceQueue::describe_fault() const {
  constexpr std::size_t most_listed = 8;
  std::string list;
  std::size_t listed = 0;
  std::size_t count = 0;
  for (const Stream& stream : streams_) {
    for (const GpuLaunch* launch = stream.oldest; launch != nullptr; launch = launch->next) {
      count += launch->length;
      if (listed == most_listed) continue;
      list.append(listed++ == 0 ? "" : ", ").append(describe(*launch->node));
    }
  }
  if (count > listed) list += " and " + std::to_string(count - listed) + " more";
  return "device " + std::to_string(ordinal_) + " faulted with these in flight: " + list;
}

void DeviceQueue::fail_in_flight(DeviceApi::Code fault) {
  std::exception_ptr error;
  std::string origin;
  try {
    if (fault_ == DeviceApi::success) {
      fault_ = fault;
      fault_context_ = describe_fault();
    }
    origin = "device " + std::to_string(ordinal_);
    error = api_->error(fault_, fault_context_);
  } catch (const std::bad_alloc&) {
    error = std::current_exception();
  }
  const FailureRef failure = core_.graph.failures.make(error, nullptr);
  if (!core_.graph.failures.is_shared(*failure)) {
    failure->origin = std::move(origin);
    failure->is_device_fault = true;
  }
  for (Stream& stream : streams_) {
    while (stream.oldest != nullptr) {
      fail_node(*stream.oldest->node, *failure);
      retire_oldest(stream);
    }
  }
}

bool DeviceQueue::is_idle() noexcept {
  const std::scoped_lock lock(mutex_);
  // Launches that wait for a stream may be waiting for a blocked callback.
  return std::ranges::all_of(streams_, [](const Stream& stream) { return stream.in_flight == 0; }) &&
         (waiting_for_stream_.empty() || busy_streams_ - kept_streams_ == tuning::max_streams) &&
         !turnstile_.has_line();
}

void DeviceQueue::stop() noexcept {
  stopping_.store(true);
  watcher_parker_.unpark();
  watcher_.join();
  const OnDevice on_device(*api_);
  if (clock_.anchor() != nullptr) api_->destroy_marker(clock_.anchor());
  for (const DeviceApi::Marker marker : free_markers_) api_->destroy_marker(marker);
  for (const Stream& stream : streams_) api_->destroy_stream(stream.handle);
}

}  // namespace weft::detail
