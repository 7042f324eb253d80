#include "runtime/stand_in_gpu.hpp"

#include "device/foreign_streams.hpp"
#include "replay/recording.hpp"
#include "system.hpp"

#include <condition_variable>
#include <deque>
#include <list>
#include <thread>

namespace weft::testing {
namespace {

constexpr int refused = 9;
constexpr int faulted = 700;
thread_local int last_error = 0;

class Inside {
 public:
  Inside() noexcept : was_(std::exchange(StandInGpu::is_inside, true)) {}
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;
  ~Inside() { StandInGpu::is_inside = was_; }

 private:
  bool was_;
};

}  // namespace

class StandInGpu::Api : public detail::DeviceApi {
 public:
  ~Api() override {
    for (Queue& queue : queues_) {
      if (queue.thread.joinable()) Api::destroy_stream(&queue);
    }
  }

  /// A place in a stream. A marker holds the one it was last recorded at; one never recorded has passed.
  struct Queue;
  using Time = std::chrono::steady_clock::time_point;
  struct Place {
    Queue* queue = nullptr;
    std::size_t position = 0;
    std::shared_ptr<Time> time{};  ///< Of a timed marker: when it passed.

    [[nodiscard]] bool has_passed() const { return queue == nullptr || queue->finished >= position; }
  };
  struct Operation {
    Kernel kernel{};
    Place awaited{};
  };
  struct Queue {
    Api& api;
    Priority priority = Priority::normal;
    std::deque<Operation> operations{};
    std::size_t enqueued = 0;
    std::size_t finished = 0;
    std::condition_variable has_work{};
    std::jthread thread{};
  };

  void push(Queue& queue, Operation operation) {
    const Inside inside;
    const std::scoped_lock lock(mutex_);
    queue.operations.push_back(std::move(operation));
    counts_.longest_queue = std::max(counts_.longest_queue, ++queue.enqueued - queue.finished);
    queue.has_work.notify_one();
  }

  void fault() {
    const std::scoped_lock lock(mutex_);
    is_faulted_ = true;
  }

  Counts counts() {
    const std::scoped_lock lock(mutex_);
    return counts_;
  }

  void enter() noexcept override {}
  void leave() noexcept override {}
  void as_poller(const std::function<void()>& poll) noexcept override { poll(); }

  Code create_stream(Stream& stream, Priority priority) noexcept override {
    const Inside inside;
    const std::scoped_lock lock(mutex_);
    Queue& queue = queues_.emplace_back(*this, priority);
    queue.thread = std::jthread([this, &queue] { serve(queue); });
    ++counts_.streams;
    stream = &queue;
    return success;
  }
  Code create_marker(Marker& marker, bool is_timed) noexcept override {
    const Inside inside;
    const std::scoped_lock lock(mutex_);
    ++counts_.markers;
    marker = new (std::nothrow) Place{.time = is_timed ? std::make_shared<Time>() : nullptr};
    return success;
  }
  void destroy_stream(Stream stream) noexcept override {
    std::unique_lock lock(mutex_);
    is_stopping_ = true;
    static_cast<Queue*>(stream)->has_work.notify_one();
    progress_.notify_all();
    lock.unlock();
    static_cast<Queue*>(stream)->thread.join();
  }
  void destroy_marker(Marker marker) noexcept override { delete static_cast<Place*>(marker); }

  Code record(Marker marker, Stream stream) noexcept override {
    auto& queue = *static_cast<Queue*>(stream);
    auto& place = *static_cast<Place*>(marker);
    if (place.time) push(queue, {.kernel = [time = place.time] { *time = std::chrono::steady_clock::now(); }});
    const std::scoped_lock lock(mutex_);
    ++counts_.records;
    place.queue = &queue;
    place.position = queue.enqueued;
    return is_faulted_ ? faulted : success;
  }
  Code wait(Stream stream, Marker marker) noexcept override {
    if (accepts_wait && !accepts_wait()) return refused;
    std::unique_lock lock(mutex_);
    ++counts_.marker_waits;
    const Place place = *static_cast<Place*>(marker);
    lock.unlock();
    push(*static_cast<Queue*>(stream), {.awaited = place});
    return success;
  }
  Code copy_marker(Marker from, Marker to) noexcept override {
    const std::scoped_lock lock(mutex_);
    *static_cast<Place*>(to) = *static_cast<Place*>(from);
    return success;
  }
  Code query(Marker marker) noexcept override {
    if (before_query) before_query();
    const std::scoped_lock lock(mutex_);
    if (is_faulted_) return running_kernels_ == 0 ? faulted : not_ready;
    if (hides_progress || !static_cast<Place*>(marker)->has_passed()) return not_ready;
    ++counts_.markers_found_passed;
    return success;
  }
  Code elapsed(Marker from, Marker to, std::chrono::nanoseconds& time) noexcept override {
    time = *static_cast<Place*>(to)->time - *static_cast<Place*>(from)->time;
    return success;
  }
  void synchronize(Stream /*stream*/) noexcept override {  // Reached only after a fault.
    std::unique_lock lock(mutex_);
    progress_.wait(lock, [&] { return running_kernels_ == 0; });
  }

  struct Recorded : detail::DeviceGraph {
    explicit Recorded(Api& api) : captured{api} {}

    void enqueue(Stream stream) const override {
      const Inside inside;
      for (const Operation& operation : captured.operations) captured.api.push(*static_cast<Queue*>(stream), operation);
    }

    Queue captured;
  };

  std::shared_ptr<const detail::DeviceGraph> capture(std::span<const Captured> launches) override {
    auto graph = std::make_shared<Recorded>(*this);
    for (const Captured& launch : launches) launch.enqueue(&graph->captured);
    const std::scoped_lock lock(mutex_);
    ++counts_.captures;
    return graph;
  }
  std::shared_ptr<const detail::DeviceGraph> make_loop(const detail::DeviceLoop& loop) override {
    if (!has_loops) return nullptr;
    auto graph = std::make_shared<Recorded>(*this);
    StandInGpu::enqueue(&graph->captured, [loop] {
      for (std::size_t round = 0; round < loop.most_rounds && *loop.keep_going != 0; ++round) {
        for (const detail::DeviceLoop::Part& part : loop.parts) {
          for (const Operation& operation : static_cast<const Recorded*>(part.graph)->captured.operations)
            operation.kernel();
        }
      }
    });
    return graph;
  }
  void read(const int* on_device, int& on_host, Stream stream) override {
    StandInGpu::enqueue(stream, [on_device, &on_host] { on_host = *on_device; });
  }

  bool has_loops = true;
  std::function<bool()> accepts_wait;
  std::function<void()> before_query;
  std::atomic<bool> hides_progress{false};

  Code take_last_error() noexcept override { return std::exchange(last_error, success); }
  [[nodiscard]] std::exception_ptr error(Code code, const std::string& context) const override {
    return std::make_exception_ptr(StandInError(context + ": error " + std::to_string(code)));
  }

 private:
  void serve(Queue& queue) {
    const Inside inside;
    for (std::unique_lock lock(mutex_);;) {
      queue.has_work.wait(lock, [&] { return is_stopping_ || (!is_faulted_ && !queue.operations.empty()); });
      if (is_stopping_) return;
      Operation operation = std::move(queue.operations.front());
      queue.operations.pop_front();
      progress_.wait(lock, [&] { return is_stopping_ || operation.awaited.has_passed(); });
      if (is_faulted_) continue;
      ++running_kernels_;
      lock.unlock();
      if (operation.kernel) std::exchange(operation.kernel, nullptr)();
      lock.lock();
      --running_kernels_;
      ++queue.finished;
      progress_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable progress_;
  bool is_faulted_ = false;
  int running_kernels_ = 0;
  bool is_stopping_ = false;
  Counts counts_;
  std::list<Queue> queues_;
};

StandInGpu::StandInGpu(TaskSystem& tasks, int ordinal)
    : core_(detail::Handles::core(tasks)),
      queue_(static_cast<detail::DeviceQueue&>(detail::System::of(*core_).service(
          ordinal, [&] { return std::make_unique<detail::DeviceQueue>(*core_, std::make_unique<Api>(), ordinal); }))),
      api_(static_cast<Api&>(queue_.api())) {}

Launch StandInGpu::launch(std::function<void(Stream)> callback, const LaunchOptions& options,
                          std::source_location where) {
  auto task = [body = std::move(callback)](std::size_t) { body(detail::current_stream()); };
  return queue_.launch(detail::stored<decltype(task)>(task), options, where);
}

Launch StandInGpu::kernel(Kernel kernel, const LaunchOptions& options, std::source_location where) {
  return launch([body = std::move(kernel)](Stream stream) { enqueue(stream, [&body] { body(); }); }, options, where);
}

Launch StandInGpu::launch_step(const Step& step, std::size_t index, const LaunchOptions& options) {
  auto task = [&step, index](std::size_t) { step(index, detail::current_stream()); };
  return queue_.launch(detail::stored<decltype(task)>(task), options, std::source_location::current());
}

void StandInGpu::enqueue(Stream stream, Kernel kernel) {
  auto& queue = *static_cast<Api::Queue*>(stream);
  queue.api.push(queue, {.kernel = std::move(kernel)});
}

Launch StandInGpu::follow(Stream theirs, const LaunchOptions& options) {
  return follow_stream(queue_, theirs, options, std::source_location::current());
}

Launch StandInGpu::follow_event_on(Stream theirs) {
  Api::Place event;
  static_cast<void>(api_.record(&event, theirs));
  return follow_marker(queue_, &event, {}, std::source_location::current());
}

void StandInGpu::hand_over(const Launch& mine, Stream theirs, const LaunchOptions& options) {
  detail::hand_over(queue_, mine, theirs, options, std::source_location::current());
}

Launch StandInGpu::replay_while(const Graph& graph, const int* keep_going, std::size_t most_rounds,
                                const LaunchOptions& options) {
  return replay_on_device(queue_, *core_, graph, keep_going, most_rounds, options, std::source_location::current());
}

StandInGpu::Stream StandInGpu::foreign_stream() {
  Stream stream = nullptr;
  static_cast<void>(api_.create_stream(stream, Priority::normal));
  return stream;
}

Priority StandInGpu::priority_of(Stream stream) { return static_cast<Api::Queue*>(stream)->priority; }

void StandInGpu::leave_loops_to_the_host() { api_.has_loops = false; }

void StandInGpu::hide_progress(bool is_hidden) { api_.hides_progress = is_hidden; }

void StandInGpu::screen_waits(std::function<bool()> accepts) { api_.accepts_wait = std::move(accepts); }

void StandInGpu::before_queries(std::function<void()> call) { api_.before_query = std::move(call); }

void StandInGpu::set_last_error() { last_error = refused; }

void StandInGpu::fault() { api_.fault(); }

StandInGpu::Counts StandInGpu::counts() const { return api_.counts(); }

}  // namespace weft::testing
