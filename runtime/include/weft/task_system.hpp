#pragma once

#include <weft/detail/closure.hpp>
#include <weft/graph.hpp>
#include <weft/launch.hpp>
#include <weft/launch_options.hpp>
#include <weft/options.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <source_location>
#include <string>
#include <type_traits>

namespace weft {

/// Schedules launches: bulks of tasks that start once the launches they depend on have ended.
/// Any thread may call any member, tasks included.
class TaskSystem {
 public:
  /// Throws `std::invalid_argument` for a bad option or environment variable, and `std::system_error` when the
  /// system will not start the threads.
  explicit TaskSystem(const Options& options = {});
  /// Finishes the launched work, fails unset events once nothing else can progress, logs the failures that nobody
  /// saw, and joins the threads.
  ~TaskSystem();
  TaskSystem(const TaskSystem&) = delete;
  TaskSystem& operator=(const TaskSystem&) = delete;

  /// Calls `body(i)` for each i in [0, count), and returns when all calls have. Rethrows what a task threw.
  template <std::invocable<std::size_t> Body>
  void run(std::size_t count, Body&& body, const LaunchOptions& options = {},
           std::source_location where = std::source_location::current()) {
    if constexpr (std::is_function_v<std::remove_reference_t<Body>>) {
      run(count, &body, options, where);
    } else {
      run_closure(count, detail::borrowed(body), options, where);
    }
  }

  /// Schedules `body(i)` for each i in [0, count). Never blocks and never runs a task. `body` is moved or copied into
  /// the launch, shared by its tasks, and destroyed before the launch counts as ended.
  template <std::invocable<std::size_t> Body>
  Launch launch(std::size_t count, Body&& body, const LaunchOptions& options = {},
                std::source_location where = std::source_location::current()) {
    if constexpr (std::is_function_v<std::remove_reference_t<Body>>) {
      return launch(count, &body, options, where);
    } else {
      return launch_closure(count, detail::stored<Body>(body), options, where);
    }
  }

  /// Makes an event. With `.after`, it ends once it is set and those launches have ended.
  [[nodiscard]] Event event(const LaunchOptions& options = {},
                            std::source_location where = std::source_location::current());

  /// Blocks until `launch` has ended, and rethrows what made it fail. Safe inside a task: the caller runs only
  /// `launch` and its prerequisites meanwhile. Throws `Deadlock` if the wait would close a cycle.
  void wait(const Launch& launch);

  /// Blocks until every earlier launch has ended, with all that their tasks launch. Throws the first of their failures
  /// that no wait has reported, and logs the others. Inside a task it throws `Deadlock`.
  void sync();

  /// Fails `launch` with `Cancelled`: its unstarted tasks are dropped and its dependents skipped. It still ends only
  /// after its predecessors and its started tasks. Does nothing to a launch that has ended or is on a device.
  void cancel(const Launch& launch);

  /// Calls `build`, and records the launches that it makes on this thread instead of scheduling them. They may depend
  /// only on each other. GPU callbacks are called once, before this returns, and captured into CUDA graphs.
  [[nodiscard]] Graph record(const std::function<void()>& build);

  /// Schedules the recorded launches, after `options.after` and after the graph's earlier replays. The result ends when
  /// they all have, and is skipped if one of them failed. Never blocks, and allocates nothing once pools are warm.
  Launch replay(const Graph& graph, const LaunchOptions& options = {},
                std::source_location where = std::source_location::current());

  /// Says what is pending, what blocks it and what each thread is doing, as a stall report does. It also flushes the
  /// trace and writes `Options::graph_file`. It takes about 50 ms, to see which threads use their CPU.
  [[nodiscard]] std::string report();
  /// How many conflicts `Options::check_deps` has found so far.
  [[nodiscard]] std::size_t missing_edges() const;

  [[nodiscard]] Variant variant() const noexcept;
  /// The thread count that was asked for or found. `serial` uses one, whatever this says.
  [[nodiscard]] std::size_t threads() const noexcept;

 private:
  friend struct detail::Handles;

  void run_closure(std::size_t count, detail::Closure closure, const LaunchOptions& options,
                   std::source_location where);
  Launch launch_closure(std::size_t count, detail::Closure closure, const LaunchOptions& options,
                        std::source_location where);

  std::shared_ptr<detail::Core> core_;
};

}  // namespace weft
