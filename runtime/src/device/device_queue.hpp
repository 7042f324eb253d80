#pragma once

// GPU launches as part of the graph.
//
// A GPU launch is two nodes. The *enqueue* node is an ordinary task that calls the callback. It depends on the CPU
// predecessors and on the enqueue nodes of the GPU ones, whose work it waits for on the device: by following them on
// their stream, or through their markers. The *device* node, which the handle names, owns the closure and depends on
// the enqueue node and on the GPU predecessors' device nodes. Enqueueing puts a hold on it, which the watcher thread,
// or a worker that polls in its place, releases when the marker behind the work has passed.
//
// A stream carries one chain at a time, so a long kernel delays only its own dependents. When no stream is free, or the
// chain's is full, the task puts a hold on its own node and returns, and the watcher releases that when there is room.
// So no worker ever blocks on the device. Enqueue nodes go through a Turnstile, which the watcher keeps.
//
// The task of a short launch may enqueue those that follow it too, as one Train with one marker.

#include "device/device_api.hpp"
#include "device/device_clock.hpp"
#include "execution/core.hpp"
#include "execution/launching.hpp"
#include "execution/service.hpp"
#include "graph/turnstile.hpp"

#include <array>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace weft::detail {

class DeviceQueue : public Service, public Accelerator, public Poller {
 public:
  DeviceQueue(Core& core, std::unique_ptr<DeviceApi> api, int ordinal);

  /// What Device::launch does.
  [[nodiscard]] Launch launch(Closure callback, const LaunchOptions& options, std::source_location where);
  [[nodiscard]] Launch launch(Lane& lane, const Blueprint& blueprint) override;
  [[nodiscard]] std::size_t edges_for(std::size_t predecessors) const noexcept override { return 2 * predecessors + 1; }
  [[nodiscard]] std::shared_ptr<const DeviceGraph> capture(std::span<const Captured> launches) override;
  [[nodiscard]] std::shared_ptr<const DeviceGraph> make_loop(const DeviceLoop& loop) override {
    return api_->make_loop(loop);
  }
  void read(const int* on_device, int& on_host) override { api_->read(on_device, on_host, current_stream()); }

  [[nodiscard]] Core& core() const noexcept { return core_; }
  [[nodiscard]] DeviceApi& api() const noexcept { return *api_; }

  [[nodiscard]] bool is_idle() noexcept override;
  void stop() noexcept override;
  [[nodiscard]] bool poll_when_idle(Lane& lane) noexcept override;
  void poll_between_tasks(Lane& lane) noexcept override;

 private:
  struct Stream;
  struct GpuLaunch;
  class Train;

  /// Launches in order, linked through themselves, so that the watcher needs no memory to move them.
  class LaunchList {
   public:
    [[nodiscard]] bool empty() const noexcept { return first_ == nullptr; }
    void push_back(GpuLaunch& launch) noexcept;
    [[nodiscard]] GpuLaunch& pop_front() noexcept;
    template <class Wanted>
    void take_of(LaunchList& other, Wanted wanted) noexcept {
      for (LaunchList all = std::exchange(other, {}); !all.empty();) {
        GpuLaunch& launch = all.pop_front();
        (wanted(launch) ? *this : other).push_back(launch);
      }
    }
    void take_all_of(LaunchList& other) noexcept;

   private:
    GpuLaunch* first_ = nullptr;
    GpuLaunch* last_ = nullptr;
  };

  /// Pooled for the whole process, like the node that owns it, and its vectors keep their room.
  struct alignas(cache_line) GpuLaunch final : Offload {
    [[nodiscard]] static GpuLaunch& make(DeviceQueue& queue);
    void recycle() noexcept override;
    [[nodiscard]] std::string whereabouts() const override;
    void note_stop() noexcept override;
    void prefetch_follower(int distance) const noexcept;

    static inline SpinLock pool_lock;
    static inline GpuLaunch* pool = nullptr;

    // A car needs only the first cache line, which ends with `follower`.
    Node* node = nullptr;                    ///< The device node.
    std::atomic<GpuLaunch*> alike{nullptr};  ///< See `Train::couple`.
    /// Hints, which may be stale: the latest launch after this one, and what enqueueing this one touches.
    std::atomic<const GpuLaunch*> follower{nullptr};
    std::array<std::atomic<const void*>, 3> parts{};
    DeviceQueue* queue = nullptr;
    std::vector<Launch> predecessors;      ///< Those on this GPU, until the enqueue node has ended.
    std::size_t borrowed = 0;              ///< How many of those, from the first on, have lent it their markers.
    std::vector<Launch> after;             ///< Scratch for `launch`.
    std::atomic<Stream*> stream{nullptr};  ///< Set, under the mutex, while it is in flight.
    DeviceApi::Marker marker = nullptr;
    DeviceApi::Marker start_marker = nullptr;  ///< Only when tracing, like the time at which it was recorded.
    std::size_t marker_users = 0;              ///< Itself and its borrowers. Under the mutex.
    Clock::time_point started{};
    std::size_t length = 1;      ///< Of the train that it stands for.
    std::uint64_t position = 0;  ///< On its stream.
    GpuLaunch* next = nullptr;   ///< On its stream, in a LaunchList, or in the pool.
    // See staying_back.cpp. The first two are fixed at its launch, and only its enqueue node writes the others.
    std::uint64_t joins_so_far = 0;
    bool is_in_wide_graph = false;
    bool is_overdue = false;
    Clock::time_point stays_until;  ///< The end of time, unless it stays back.
    Stream* kept = nullptr;         ///< The watcher may have taken it back.
  };

  struct Stream {
    DeviceApi::Stream handle;
    std::size_t number;
    Priority priority;
    GpuLaunch* oldest = nullptr;
    GpuLaunch* newest = nullptr;
    std::uint64_t enqueued = 0;
    const GpuLaunch* to_wait_for = nullptr;  ///< Scratch for `borrow_markers`.
    const GpuLaunch* keeper = nullptr;
    std::size_t in_flight = 0;
    bool is_taken = false;         ///< A callback is using it, or it has a keeper.
    std::uint64_t alike_from = 0;  ///< The position at which its latest run of alike launches began.
    std::size_t room = 1;          ///< For that callback's train. One, unless some of those have passed.
    bool had_caught_up = false;    ///< All had passed, when the watcher last found that any had.
    LaunchList waiting_room{};     ///< Launches that found it full.
    LaunchList branches{};         ///< Dependents of its launches that wait on the host, until it moves on.
  };

  /// A stream's launches in flight, as the watcher last saw them.
  struct Watched {
    Stream* stream;
    const GpuLaunch* oldest;
    const GpuLaunch* newest;
    bool had_caught_up;
    const GpuLaunch* passed = nullptr;
  };

  [[nodiscard]] static GpuLaunch& gpu_launch_of(const Launch& launch) noexcept;
  void sort_predecessors(GpuLaunch& launch, std::span<const Launch> after);
  void judge_width(GpuLaunch& launch) noexcept;
  void add_enqueue_node(Lane& lane, GpuLaunch& launch, const Blueprint& blueprint);
  static void hold_for_retry(GpuLaunch& launch, LaunchList& list) noexcept;

  // On the thread that runs the enqueue node.
  void enqueue(GpuLaunch& launch);
  [[nodiscard]] Stream* take_stream(GpuLaunch& launch);
  void take_marker(DeviceApi::Marker& marker, const GpuLaunch& launch);
  void release_markers(GpuLaunch& launch) noexcept;
  static void borrow_markers(GpuLaunch& launch, const Stream& stream) noexcept;
  void release_borrowed(GpuLaunch& launch) noexcept;
  [[nodiscard]] Stream* choose_stream(GpuLaunch& launch);
  [[nodiscard]] Stream* ask_for_free_stream(GpuLaunch& launch, Stream* unfinished);
  [[nodiscard]] bool hold_back(GpuLaunch& launch, Stream& continued, Stream& unfinished) noexcept;
  [[nodiscard]] Stream* stop_keeping(GpuLaunch& launch) noexcept;
  void take_back(Stream& kept) noexcept;
  void let_go(GpuLaunch& launch) noexcept;
  [[nodiscard]] Stream& take_free_stream(const GpuLaunch& launch);
  void free_stream(Stream& stream) noexcept;
  [[nodiscard]] DeviceApi::Code wait_on_device(GpuLaunch& launch, const Stream& stream) noexcept;
  [[nodiscard]] std::exception_ptr call_back(GpuLaunch& launch) noexcept;
  void call_cars(Train& train) noexcept;
  void hand_to_watcher(GpuLaunch& launch, Stream& stream, bool has_alike_follower);
  void abandon(GpuLaunch& launch, Stream& stream);
  void count_chained() noexcept { chained_.store(chained_.load(relaxed) + 1, relaxed); }
  void tell_watcher() noexcept;
  void call_watcher() noexcept;
  void put_down(Stream& stream);
  void require(DeviceApi::Code code, const GpuLaunch& launch) const;

  // On the thread that has `polling_`.
  void watch() noexcept;
  void poll_until_stopped(Lane& lane) noexcept;
  void rest(Nanoseconds quiet, bool has_line, bool is_crowded) noexcept;
  void leave_polls_to_workers(Nanoseconds nap) noexcept;
  void keep_turnstile(Lane& lane, Clock::time_point now) noexcept;
  [[nodiscard]] std::size_t count_dry() const noexcept;
  void pace_callbacks() noexcept;
  /// Returns the device's fault, if it has one.
  [[nodiscard]] DeviceApi::Code query_markers() noexcept;
  [[nodiscard]] bool retire_passed(Lane& lane, DeviceApi::Code fault);
  [[nodiscard]] const GpuLaunch* find_passed(const Watched& watched, DeviceApi::Code& fault) noexcept;
  void look_at_streams() noexcept;
  void retry_stopped() noexcept;
  void end_long_stays(Lane& lane, Clock::time_point now) noexcept;
  void retire_oldest(Stream& stream);
  void fail_in_flight(DeviceApi::Code fault);
  [[nodiscard]] std::string describe_fault() const;

  Core& core_;
  const std::unique_ptr<DeviceApi> api_;
  const int ordinal_;
  const std::uint8_t most_turns_;
  const bool is_traced_ = !core_.settings.trace.empty();

  /// Not a mutex that sleeps: a wake-up would cost the enqueueing thread ten kernel launches.
  alignas(line_pair) SpinLock mutex_;
  std::deque<Stream> streams_;
  std::array<std::vector<Stream*>, 3> free_streams_;  ///< By priority. Each has room for all.
  std::size_t busy_streams_ = 0;
  std::size_t kept_streams_ = 0;
  /// During a shortage, the most urgent priority that has been refused a stream.
  std::optional<Priority> short_priority_;
  bool is_host_behind_ = false;  ///< Many streams had run dry, when the watcher last retired launches.
  LaunchList waiting_for_stream_;
  std::vector<DeviceApi::Marker> free_markers_;  ///< It has room for all.
  std::size_t marker_count_ = 0;
  DeviceApi::Code fault_ = DeviceApi::success;
  std::string fault_context_;

  /// A hint: threads that launch at once may miss each other's.
  alignas(line_pair) std::atomic<std::uint64_t> joins_launched_{0};
  /// Enqueues that followed another on the device, or had others in line. A hint, which may miss some.
  alignas(line_pair) std::atomic<std::uint32_t> chained_{0};
  alignas(line_pair) std::atomic<bool> has_news_{false};  ///< Something changed that the watcher has not seen.
  std::atomic<bool> has_stopped_{false};                  ///< The same for a launch that may be waiting.
  std::atomic<bool> is_poll_wanted_{false};               ///< A hint: a chain has no follower, or a launch no stream.
  std::atomic<bool> is_back_soon_{false};                 ///< All CPUs are busy, and the next poll is near.
  std::atomic<bool> stopping_{false};
  /// A hint for the pace of polls: threads that enqueue at once overwrite each other's.
  alignas(line_pair) std::atomic<bool> is_enqueueing_{false};
  /// When a worker should poll in the watcher's place, by the FastClock. Zero unless the watcher has left that to them.
  alignas(line_pair) std::atomic<Nanoseconds> workers_poll_at_{};
  /// The length of its nap meanwhile. A thread that turns idle clears it, and ends a nap that has grown.
  std::atomic<Nanoseconds> undisturbed_nap_{};
  /// The watcher holds it except while it leaves the polls to workers. It guards the rest of this block.
  alignas(line_pair) SpinLock polling_;
  std::vector<Watched> watched_;
  std::uint32_t chained_then_ = 0;  ///< When `watched_` was filled, like the next.
  bool saw_keepers_ = false;
  LaunchList passed_;
  LaunchList to_retry_;
  DeviceClock clock_;
  Clock::time_point next_look_at_line_;
  Clock::time_point last_look_at_joins_;
  std::size_t next_overtakers_ = 0;
  Clock::time_point last_change_ = Clock::now();
  Nanoseconds busy_nap_ = tuning::busy_poll_nap;
  bool has_worker_polled_ = false;
  alignas(line_pair) Parker watcher_parker_;
  Turnstile turnstile_{most_turns_, [this] { call_watcher(); }};
  Thread watcher_;  ///< Last, since it uses the rest.
};

}  // namespace weft::detail
