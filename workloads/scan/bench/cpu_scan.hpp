#pragma once

#include "scan/bench/passes.hpp"

#include <weft/kernels/detail/scan_pass.hpp>
#include <weft/task_system.hpp>

#include <algorithm>

namespace weft::workloads::scan {

/// A textbook pass cut into CPU tasks.
template <class T>
class PassTasks {
 public:
  explicit PassTasks(const kernels::ScanPass<T>& pass) : pass_(pass) {
    // Tasks touch about equally many cache lines, and a sweep with a long stride touches two for each item.
    if (pass.step == kernels::ScanStep::up_sweep || pass.step == kernels::ScanStep::down_sweep) {
      task_items_ = std::max(task_items_ / 16, task_items_ / 2 >> pass.level);
    }
  }

  [[nodiscard]] std::size_t count() const { return (pass_.items() + task_items_ - 1) / task_items_; }
  /// Runs the tasks from `begin` up to `end`.
  void run(std::size_t begin, std::size_t end) const {
    kernels::run_scan_pass(pass_, begin * task_items_, std::min(pass_.items(), end * task_items_));
  }

 private:
  kernels::ScanPass<T> pass_;
  std::size_t task_items_ = 16384;
};

/// Launches one textbook pass, under its name.
template <class T>
Launch launch_pass(TaskSystem& tasks, const kernels::ScanPass<T>& pass, const Launch& after) {
  const PassTasks<T> parts(pass);
  return tasks.launch(parts.count(), [parts](std::size_t task) { parts.run(task, task + 1); },
                      {.name = name_of(pass), .after = {after}, .reads = {pass.from}, .writes = {pass.to}});
}

}  // namespace weft::workloads::scan
