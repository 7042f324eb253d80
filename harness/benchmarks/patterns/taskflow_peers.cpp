#include "benchmarks/patterns/peers.hpp"

#include <pthread.h>
#include <taskflow/taskflow.hpp>
// After taskflow.hpp, which declares what they define.
#include <taskflow/algorithm/for_each.hpp>
#include <taskflow/algorithm/reduce.hpp>

#include <memory>

namespace weft::workloads::patterns {
namespace {

using Indices = tf::IndexRange<std::size_t>;

/// Threads that start during its life get large stacks. A worker that waits for a group runs stolen tasks on top of
/// its own, with no bound, and an executor has no setting for the size.
class LargeStacks {
 public:
  LargeStacks() {
    pthread_getattr_default_np(&defaults_);
    pthread_attr_getstacksize(&defaults_, &usual_bytes_);
    set(std::max(usual_bytes_, std::size_t{256} << 20));
  }
  ~LargeStacks() {
    set(usual_bytes_);
    pthread_attr_destroy(&defaults_);
  }
  LargeStacks(const LargeStacks&) = delete;
  LargeStacks& operator=(const LargeStacks&) = delete;

 private:
  void set(std::size_t bytes) {
    pthread_attr_setstacksize(&defaults_, bytes);
    pthread_setattr_default_np(&defaults_);
  }

  pthread_attr_t defaults_{};
  std::size_t usual_bytes_ = 0;
};

/// The forking thread keeps one part for itself. The tasks are small enough for `std::function` not to allocate.
struct GroupFork {
  tf::Executor* executor;

  void join(const auto& own, const auto&... others) const {
    tf::TaskGroup group = executor->task_group();
    (group.silent_async([&others] { others(); }), ...);
    own();
    group.corun();
  }

  void each(std::size_t count, const auto& body) const {
    tf::TaskGroup group = executor->task_group();
    for (std::size_t i = 1; i < count; ++i) group.silent_async([&body, i] { body(i); });
    body(0);
    group.corun();
  }
};

/// On a worker, the caller takes part in the work and need not sleep.
void run_and_wait(tf::Executor& executor, tf::Taskflow& flow) {
  if (executor.this_worker() != nullptr) return executor.corun(flow);
  executor.run(flow).wait();
}

void emplace_loop(tf::Taskflow& flow, MapLoop& loop, auto partitioner) {
  for (std::size_t index = 0; index < loop.rows; ++index) {
    const auto part = [row = loop.row(index)](Indices range) { row(Range{range.begin(), range.end()}); };
    flow.for_each_by_index(Indices(0, loop.size, 1), part, partitioner);
  }
}

void emplace_loop(tf::Taskflow& flow, SumLoop& loop, auto partitioner) {
  const auto part = [&loop](Indices range, std::optional<std::uint64_t> sum) {
    return sum.value_or(0) + loop.sum({range.begin(), range.end()});
  };
  flow.reduce_by_index(Indices(0, loop.size, 1), loop.output[0], part, std::plus(), partitioner);
}

void run_static_graph(tf::Executor& executor, TaskGraph auto& graph, const Stopwatch& time) {
  tf::Taskflow flow;
  const auto add = [&](std::size_t node, std::span<tf::Task> predecessors) {
    tf::Task task = flow.emplace([&graph, node] { graph.compute(node); });
    for (const tf::Task& predecessor : predecessors) task.succeed(predecessor);
    return task;
  };
  graph.time_graph(time, [&] { graph.template build<tf::Task>(add); }, [&] { run_and_wait(executor, flow); });
}

/// `owner` is an executor or a task group.
void launch_dependent_async(auto& owner, TaskGraph auto& graph) {
  graph.template build<tf::AsyncTask>([&](std::size_t node, std::span<tf::AsyncTask> after) {
    return owner.silent_dependent_async([&graph, node] { graph.compute(node); }, after.begin(), after.end());
  });
}

void run_dependent_async(tf::Executor& executor, TaskGraph auto& graph) {
  if (executor.this_worker() != nullptr) {
    tf::TaskGroup group = executor.task_group();
    launch_dependent_async(group, graph);
    group.corun();
  } else {
    launch_dependent_async(executor, graph);
    executor.wait_for_all();
  }
}

class TaskflowForms {
 public:
  TaskflowForms(std::vector<Peer>& peers, std::size_t threads) : peers_(peers) {
    const LargeStacks stacks;
    executor_ = std::make_shared<tf::Executor>(threads);
  }

  void operator()(Recursion auto* problem) {
    add_on_worker(" task group", [problem](tf::Executor& executor, const Stopwatch& time) {
      time([&] { problem->solve(GroupFork{&executor}); });
    });
  }

  void operator()(std::derived_from<Loop> auto* loop) {
    add_loop(" guided", loop, tf::GuidedPartitioner());
    add_loop(" static", loop, tf::StaticPartitioner());
  }

  void operator()(TaskGraph auto* graph) {
    add_both(" static",
             [graph](tf::Executor& executor, const Stopwatch& time) { run_static_graph(executor, *graph, time); });
    if (graph->timed == Timed::replay) return;
    add_both(" dependent-async", [graph](tf::Executor& executor, const Stopwatch& time) {
      time([&] { run_dependent_async(executor, *graph); });
    });
  }

 private:
  using Run = std::function<void(tf::Executor&, const Stopwatch&)>;

  void add(const std::string& form, const Run& run) {
    peers_.push_back({"Taskflow " + std::to_string(TF_MAJOR_VERSION) + "." + std::to_string(TF_MINOR_VERSION) + form,
                      [executor = executor_, run](const Stopwatch& time) { run(*executor, time); }});
  }

  void add_on_worker(const std::string& form, const Run& run) {
    add(form, [run](tf::Executor& executor, const Stopwatch& time) {
      tf::Taskflow caller;
      caller.emplace([&] { run(executor, time); });
      executor.run(caller).get();
    });
  }

  void add_both(const std::string& form, const Run& run) {
    add(form, run);
    add_on_worker(form + " corun", run);
  }

  /// The loop is built once, outside the time.
  void add_loop(const std::string& form, auto* loop, auto partitioner) {
    add_both(form, [loop, partitioner](tf::Executor& executor, const Stopwatch& time) {
      tf::Taskflow flow;
      emplace_loop(flow, *loop, partitioner);
      time([&] { loop->repeat([&] { run_and_wait(executor, flow); }); });
    });
  }

  std::vector<Peer>& peers_;
  std::shared_ptr<tf::Executor> executor_;
};

}  // namespace

void add_taskflow(std::vector<Peer>& peers, AnyProblem problem, std::size_t threads) {
  std::visit(TaskflowForms(peers, threads), problem);
}

}  // namespace weft::workloads::patterns
