#pragma once

#include <weft/detail/closure.hpp>
#include <weft/detail/join.hpp>
#include <weft/detail/range_bodies.hpp>
#include <weft/detail/source_location.hpp>
#include <weft/future.hpp>
#include <weft/graph.hpp>
#include <weft/launch.hpp>
#include <weft/launch_options.hpp>
#include <weft/options.hpp>
#include <weft/ranges.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace weft {

namespace detail {
/// It may take the handle of its group.
template <class Build>
concept BuildsGroup = std::invocable<Build&> || std::invocable<Build&, const Launch&>;
}  // namespace detail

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

  /// Calls `body(i)` for each i in [0, count), and returns when all calls have. Rethrows what a task threw. Cheap tasks
  /// run in batches, which the compiler can vectorise, and a loop too short to share stays on the caller.
  template <std::invocable<std::size_t> Body>
  void run(std::size_t count, Body&& body, const LaunchOptions& options = detail::no_options,
           std::source_location where = std::source_location::current()) {
    if constexpr (std::is_function_v<std::remove_reference_t<Body>>) {
      run(count, &body, options, where);
    } else {
      run_closure(count, detail::borrowed(body), options, where);
    }
  }

  /// The same with `body(range)` for each of `weft::blocks`.
  template <std::invocable<Range> Body>
  void run(detail::Blocks blocks, Body&& body, const LaunchOptions& options = detail::no_options,
           std::source_location where = std::source_location::current()) {
    detail::BlockBody<Body&> task{body, detail::with_grain(blocks, threads()), blocks.grain == 0};
    run(task.blocks.parts(), task, options, where);
  }

  /// The same with `body(rows, columns)` for each of `weft::tiles`.
  template <std::invocable<Range, Range> Body>
  void run(detail::Tiles tiles, Body&& body, const LaunchOptions& options = detail::no_options,
           std::source_location where = std::source_location::current()) {
    detail::TileBody<Body&> task{body, detail::with_sides(tiles, threads())};
    run(task.count(), task, options, where);
  }

  /// Folds `part(range)` of each block into `initial`, in index order, with `combine(sum, value)`, which must be
  /// associative. The split depends only on `blocks`, so floats give the same bits under any variant and thread count.
  template <class T, std::invocable<Range> Part, std::invocable<T, T> Combine>
  [[nodiscard]] T reduce(detail::Blocks blocks, T initial, Part&& part, Combine&& combine,
                         const LaunchOptions& options = detail::no_options,
                         std::source_location where = std::source_location::current()) {
    const detail::Reduction split(blocks);
    const std::size_t count = split.groups.parts();
    const detail::PartialSums<T> room(count);
    const auto fold_group = [split, sums = room.first, &part, &combine](std::size_t group) {
      const Range own = split.groups.indices(group, group + 1);
      T sum = part(split.blocks.indices(own.first, own.first + 1));
      for (const std::size_t block : Range{own.first + 1, own.last}) {
        T value = part(split.blocks.indices(block, block + 1));
        sum = combine(std::move(sum), std::move(value));
      }
      sums[group].emplace(std::move(sum));
    };
    run(count, fold_group, options, where);
    for (auto& sum : std::span(room.first, count)) initial = combine(std::move(initial), std::move(*sum));
    return initial;
  }

  /// Calls two or more functions, side by side if threads are free, and returns a tuple of their results, in which
  /// `void` gives `std::monostate`. It is a `run` with a task for each, and cheap enough to recurse with no cut-off.
  template <detail::Joinable A, detail::Joinable B>
  auto join(A&& a, B&& b, const LaunchOptions& options = detail::no_options,
            std::source_location where = std::source_location::current()) {
    return join_parts(options, where, a, b);
  }
  template <detail::Joinable A, detail::Joinable B, detail::Joinable C>
  auto join(A&& a, B&& b, C&& c, const LaunchOptions& options = detail::no_options,
            std::source_location where = std::source_location::current()) {
    return join_parts(options, where, a, b, c);
  }
  template <detail::Joinable A, detail::Joinable B, detail::Joinable C, detail::Joinable D>
  auto join(A&& a, B&& b, C&& c, D&& d, const LaunchOptions& options = detail::no_options,
            std::source_location where = std::source_location::current()) {
    return join_parts(options, where, a, b, c, d);
  }
  template <detail::Joinable A, detail::Joinable B, detail::Joinable C, detail::Joinable D, detail::Joinable E>
  auto join(A&& a, B&& b, C&& c, D&& d, E&& e, const LaunchOptions& options = detail::no_options,
            std::source_location where = std::source_location::current()) {
    return join_parts(options, where, a, b, c, d, e);
  }
  template <detail::Joinable A, detail::Joinable B, detail::Joinable C, detail::Joinable D, detail::Joinable E,
            detail::Joinable F>
  auto join(A&& a, B&& b, C&& c, D&& d, E&& e, F&& f, const LaunchOptions& options = detail::no_options,
            std::source_location where = std::source_location::current()) {
    return join_parts(options, where, a, b, c, d, e, f);
  }
  template <detail::Joinable A, detail::Joinable B, detail::Joinable C, detail::Joinable D, detail::Joinable E,
            detail::Joinable F, detail::Joinable G>
  auto join(A&& a, B&& b, C&& c, D&& d, E&& e, F&& f, G&& g, const LaunchOptions& options = detail::no_options,
            std::source_location where = std::source_location::current()) {
    return join_parts(options, where, a, b, c, d, e, f, g);
  }
  template <detail::Joinable A, detail::Joinable B, detail::Joinable C, detail::Joinable D, detail::Joinable E,
            detail::Joinable F, detail::Joinable G, detail::Joinable H>
  auto join(A&& a, B&& b, C&& c, D&& d, E&& e, F&& f, G&& g, H&& h, const LaunchOptions& options = detail::no_options,
            std::source_location where = std::source_location::current()) {
    return join_parts(options, where, a, b, c, d, e, f, g, h);
  }
  /// C++ allows no defaulted parameter after a pack, so a join of more than eight has no options or location.
  template <detail::Joinable... Parts>
    requires(sizeof...(Parts) > 8)
  auto join(Parts&&... parts) {
    return join_parts(detail::no_options, std::source_location::current(), parts...);
  }

  /// Schedules `body(i)` for each i in [0, count). Never blocks and never runs a task. `body` is moved or copied into
  /// the launch, shared by its tasks, and destroyed before the launch counts as ended.
  template <std::invocable<std::size_t> Body>
  Launch launch(std::size_t count, Body&& body, const LaunchOptions& options = detail::no_options,
                std::source_location where = std::source_location::current()) {
    if constexpr (std::is_function_v<std::remove_reference_t<Body>>) {
      return launch(count, &body, options, where);
    } else {
      return launch_closure(count, detail::stored<Body>(body), options, where);
    }
  }

  /// The same with `body(range)` for each of `weft::blocks`.
  template <std::invocable<Range> Body>
  Launch launch(detail::Blocks blocks, Body&& body, const LaunchOptions& options = {},
                std::source_location where = std::source_location::current()) {
    const detail::Blocks cut = detail::with_grain(blocks, threads());
    return launch(cut.parts(), detail::BlockBody<std::decay_t<Body>>{std::forward<Body>(body), cut, blocks.grain == 0},
                  options, where);
  }

  /// The same with `body(rows, columns)` for each of `weft::tiles`.
  template <std::invocable<Range, Range> Body>
  Launch launch(detail::Tiles tiles, Body&& body, const LaunchOptions& options = {},
                std::source_location where = std::source_location::current()) {
    const detail::Tiles cut = detail::with_sides(tiles, threads());
    detail::TileBody<std::decay_t<Body>> task{std::forward<Body>(body), cut};
    const std::size_t count = task.count();
    return launch(count, std::move(task), options, where);
  }

  /// Launches one task that calls `call()`, and keeps its result, which may be move-only.
  template <std::invocable Call, class T = std::remove_cvref_t<std::invoke_result_t<std::decay_t<Call>>>>
  Future<T> async(Call&& call, const LaunchOptions& options = {},
                  std::source_location where = std::source_location::current()) {
    require_live("async");
    Future<T> future;
    if constexpr (!std::is_void_v<T>) future.value_ = std::make_shared<typename Future<T>::Room>();
    auto task = [call = std::forward<Call>(call), value = future.value_](std::size_t) mutable {
      if constexpr (std::is_void_v<T>) {
        std::invoke(std::move(call));
      } else {
        value->emplace(std::invoke(std::move(call)));
      }
    };
    static_cast<Launch&>(future) = launch(1, std::move(task), options, where);
    return future;
  }

  /// Waits for `future`, and returns its value, which lasts as long as any of its handles.
  template <class T>
  std::add_lvalue_reference_t<T> get(const Future<T>& future) {
    wait(future);
    return future.value();
  }

  /// Calls `build` now, and returns a launch that stands for all that it launches on this thread, and all that their
  /// tasks launch. Those start after `options.after`. The group ends when they all have, and fails with their first
  /// failure that no wait has reported. If `build` throws, the group fails with that and its members are cancelled.
  template <detail::BuildsGroup Build>
  Launch group(Build&& build, const LaunchOptions& options = detail::no_options,
               std::source_location where = std::source_location::current()) {
    return make_group(taking_handle(build), false, options, where);
  }

  /// A group whose `build` has its launches ordered by their `reads` and `writes`, as if they ran one after another:
  /// readers together, a writer alone.
  template <detail::BuildsGroup Build>
  Launch flow(Build&& build, const LaunchOptions& options = {},
              std::source_location where = std::source_location::current()) {
    return make_group(taking_handle(build), true, options, where);
  }

  /// A launch that is done once `launch` has ended, however it did. That failure then counts as reported.
  Launch ended(const Launch& launch, const LaunchOptions& options = {},
               std::source_location where = std::source_location::current());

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
  /// For a group it reaches every member at any depth, later ones too, and their `run`s and `join`s throw.
  void cancel(const Launch& launch);

  /// Calls `build`, and records the launches that it makes on this thread instead of scheduling them. They may depend
  /// only on each other. GPU callbacks are called once, before this returns, and captured into CUDA graphs.
  [[nodiscard]] Graph record(const std::function<void()>& build);

  /// Schedules the recorded launches, after `options.after` and after the graph's earlier replays. The result ends when
  /// they all have, and is skipped if one of them failed. Never blocks, and allocates nothing once pools are warm.
  Launch replay(const Graph& graph, const LaunchOptions& options = {},
                std::source_location where = std::source_location::current());

  /// Replays `graph` for as long as `condition()` holds. A task asks it before each round, and no thread waits between
  /// them. The result is a group: a failure, `cancel` or a timeout ends the rounds. It counts as one of the graph's
  /// replays.
  Launch replay_while(const Graph& graph, std::function<bool()> condition, const LaunchOptions& options = {},
                      std::source_location where = std::source_location::current());

  /// Says what is pending, what blocks it and what each thread is doing, as a stall report does. It also flushes the
  /// trace and writes `Options::graph_file`. It takes about 50 ms, to see which threads use their CPU.
  [[nodiscard]] std::string report();
  /// How many conflicts `Options::check_deps` has found so far.
  [[nodiscard]] std::size_t missing_edges() const;

  /// The settings in force, with the environment and the defaults filled in.
  [[nodiscard]] Options options() const;
  [[nodiscard]] Variant variant() const noexcept;
  /// The thread count that was asked for or found. `serial` uses one, whatever this says.
  [[nodiscard]] std::size_t threads() const noexcept;

 private:
  friend struct detail::Handles;

  template <class... Parts>
  auto join_parts(const LaunchOptions& options, std::source_location where, Parts&... parts) {
    detail::Join<Parts...> join(parts...);
    if (&options != &detail::no_options || !join.try_run(*core_, where)) run(join.count, join, options, where);
    return join.take_results();
  }

  template <class Build>
  static std::function<void(const Launch&)> taking_handle(Build& build) {
    return [&build]([[maybe_unused]] const Launch& group) {
      if constexpr (std::invocable<Build&>) {
        static_cast<void>(build());
      } else {
        static_cast<void>(build(group));
      }
    };
  }

  Launch make_group(const std::function<void(const Launch&)>& build, bool is_flow, const LaunchOptions& options,
                    std::source_location where);
  void require_live(const char* call);
  void run_closure(std::size_t count, detail::Closure closure, const LaunchOptions& options,
                   std::source_location where);
  Launch launch_closure(std::size_t count, detail::Closure closure, const LaunchOptions& options,
                        std::source_location where);

  std::shared_ptr<detail::Core> core_;
};

}  // namespace weft
