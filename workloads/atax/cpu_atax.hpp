#pragma once

#include "atax/operands.hpp"

#include <weft/task_system.hpp>

#include <memory>
#include <source_location>

namespace weft::workloads::atax_workload {

/// The launches of one ATAX on the CPU, with their scratch. They keep what they need, so the object may go first. It
/// can be launched again once they have ended.
template <class T>
class CpuAtax {
 public:
  CpuAtax(const Operands<T>& operands, Method method, std::size_t threads);

  Launch launch(TaskSystem& tasks, const LaunchOptions& options = {},
                std::source_location where = std::source_location::current()) const;

 private:
  struct Plan;

  std::shared_ptr<const Plan> plan_;
};

}  // namespace weft::workloads::atax_workload
