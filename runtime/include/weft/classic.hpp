#pragma once

#include <weft/options.hpp>

#include <memory>
#include <vector>

/// The interface that parallel-programming coursework is written against, as a thin layer over TaskSystem.
namespace weft::classic {

// NOLINTBEGIN(readability-identifier-naming): existing programs spell these names.

using TaskID = int;

class IRunnable {
 public:
  virtual ~IRunnable() = default;
  /// Called once for each `task_id` below `num_total_tasks`, possibly from several threads at once.
  virtual void runTask(int task_id, int num_total_tasks) = 0;
};

class ITaskSystem {
 public:
  ITaskSystem() = default;
  explicit ITaskSystem(int /*num_threads*/) {}
  virtual ~ITaskSystem() = default;

  virtual const char* name() = 0;
  /// Returns when all tasks have run.
  virtual void run(IRunnable* runnable, int num_total_tasks) = 0;
  /// Returns at once. `runnable` must live until the launch has ended; `deps` are ids that this system returned.
  virtual TaskID runAsyncWithDeps(IRunnable* runnable, int num_total_tasks, const std::vector<TaskID>& deps) = 0;
  /// Returns when every earlier launch has ended.
  virtual void sync() = 0;
};

namespace detail {

class Adapter : public ITaskSystem {
 public:
  Adapter(Variant variant, int num_threads, const char* name);
  ~Adapter() override;

  const char* name() override;
  void run(IRunnable* runnable, int num_total_tasks) override;
  TaskID runAsyncWithDeps(IRunnable* runnable, int num_total_tasks, const std::vector<TaskID>& deps) override;
  void sync() override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace detail

// NOLINTEND(readability-identifier-naming)

// One class for each Variant.

class TaskSystemSerial : public detail::Adapter {
 public:
  explicit TaskSystemSerial(int num_threads) : Adapter(Variant::serial, num_threads, "Serial") {}
};

class TaskSystemParallelSpawn : public detail::Adapter {
 public:
  explicit TaskSystemParallelSpawn(int num_threads) : Adapter(Variant::spawn, num_threads, "Parallel + Always Spawn") {}
};

class TaskSystemParallelThreadPoolSpinning : public detail::Adapter {
 public:
  explicit TaskSystemParallelThreadPoolSpinning(int num_threads)
      : Adapter(Variant::spin, num_threads, "Parallel + Thread Pool + Spin") {}
};

class TaskSystemParallelThreadPoolSleeping : public detail::Adapter {
 public:
  explicit TaskSystemParallelThreadPoolSleeping(int num_threads)
      : Adapter(Variant::sleep, num_threads, "Parallel + Thread Pool + Sleep") {}
};

}  // namespace weft::classic
