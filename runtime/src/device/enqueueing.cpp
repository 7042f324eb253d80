// What DeviceQueue does on the thread that runs an enqueue node: it calls the callback, and hands the launch on.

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
  if (ends_burst) is_poll_wanted_.store(true, relaxed);
  if (is_oldest) tell_watcher();
}

void DeviceQueue::abandon(GpuLaunch& launch, Stream& stream) {
  const std::scoped_lock lock(mutex_);
  release_borrowed(launch);
  release_markers(launch);
  put_down(stream);
}

}  // namespace weft::detail
