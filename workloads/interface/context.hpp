#pragma once

#include <weft/task_system.hpp>

#include <cstdint>
#include <iosfwd>

namespace weft::cuda {
class Device;
}

namespace weft::workloads {

/// Where a row runs.
enum class DeviceKind : std::uint8_t { cpu, cuda };

/// Where a workload puts its launches.
struct Context {
  TaskSystem& tasks;
  cuda::Device* gpu = nullptr;       ///< Null on the CPU.
  std::ostream* terminal = nullptr;  ///< Where a command may show progress. Null unless standard error is a terminal.
};

}  // namespace weft::workloads
