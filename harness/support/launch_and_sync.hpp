#pragma once

#include <weft/task_system.hpp>

namespace weft::workloads {

/// Calls `make_launches()`, then syncs. If it throws halfway, what it did launch ends first, so may borrow freely.
template <class MakeLaunches>
void launch_and_sync(TaskSystem& tasks, MakeLaunches&& make_launches) {
  try {
    make_launches();
  } catch (...) {
    tasks.sync();
    throw;
  }
  tasks.sync();
}

}  // namespace weft::workloads
