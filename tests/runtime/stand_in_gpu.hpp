#pragma once

#include <weft/task_system.hpp>

#include <functional>
#include <source_location>
#include <stdexcept>

namespace weft::detail {
class DeviceQueue;
}

namespace weft::testing {

struct StandInError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What weft::cuda::Device is to CUDA, for a device made of threads: a stream is a thread, a kernel a function, and
/// markers behave like CUDA events. It runs the real scheduling logic, on any machine and under ThreadSanitizer.
class StandInGpu {
 public:
  using Stream = void*;
  using Kernel = std::function<void()>;
  using Step = std::function<void(std::size_t, Stream)>;

  struct Counts {
    std::size_t streams = 0;
    std::size_t markers = 0;
    std::size_t records = 0;
    std::size_t marker_waits = 0;
    std::size_t markers_found_passed = 0;
    std::size_t captures = 0;
    std::size_t longest_queue = 0;
  };

  /// This thread is in the device's own code, whose allocations are not the runtime's.
  static inline thread_local bool is_inside = false;

  explicit StandInGpu(TaskSystem& tasks, int ordinal = 0);

  Launch launch(std::function<void(Stream)> callback, const LaunchOptions& options = {},
                std::source_location where = std::source_location::current());
  /// A launch that enqueues one kernel.
  Launch kernel(Kernel kernel, const LaunchOptions& options = {},
                std::source_location where = std::source_location::current());
  /// Calls `step(index, stream)` from a closure that has no destructor, and so may join a train.
  Launch launch_step(const Step& step, std::size_t index, const LaunchOptions& options = {});

  Launch follow(Stream theirs, const LaunchOptions& options = {});
  /// Follows an event that is recorded there now, and destroyed at once.
  Launch follow_event_on(Stream theirs);
  void hand_over(const Launch& mine, Stream theirs, const LaunchOptions& options = {});
  Launch replay_while(const Graph& graph, const int* keep_going, std::size_t most_rounds,
                      const LaunchOptions& options = {});

  /// A stream that the runtime knows nothing of.
  [[nodiscard]] Stream foreign_stream();
  [[nodiscard]] static Priority priority_of(Stream stream);
  /// Acts as a toolkit with no conditional nodes.
  void leave_loops_to_the_host();
  /// While it is hidden, no marker seems to have passed.
  void hide_progress(bool is_hidden);
  /// `accepts` is called before a stream waits for a marker, and the wait is refused unless it returns true. Set it
  /// before any launch.
  void screen_waits(std::function<bool()> accepts);
  /// `call` is called before a marker is queried. Set it before any launch.
  void before_queries(std::function<void()> call);

  static void enqueue(Stream stream, Kernel kernel);
  /// Leaves an error for this thread, as a refused kernel launch does.
  static void set_last_error();
  /// From now on nothing runs and every call fails.
  void fault();
  [[nodiscard]] Counts counts() const;

 private:
  class Api;

  std::shared_ptr<detail::Core> core_;
  detail::DeviceQueue& queue_;
  Api& api_;
};

}  // namespace weft::testing
