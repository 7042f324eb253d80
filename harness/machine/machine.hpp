#pragma once

#include "cli/runtime_flags.hpp"
#include "machine/gpus.hpp"

#include <cstddef>
#include <ostream>
#include <string>
#include <string_view>

namespace weft::harness {

/// What results depend on: the hardware, and how the program was built.
struct Machine {
  std::string version;
  std::string cpu;
  std::string instruction_set;
  std::size_t threads = 1;
  std::size_t memory_bytes = 0;
  Gpus gpus;
  std::string compiler;
  std::string vector_compiler;
  std::string cuda;  ///< Empty in a build without CUDA.
};

/// Under `--device cpu` it leaves the GPUs alone.
[[nodiscard]] Machine describe_machine(const RuntimeChoice& runtime);

/// A line each for the build, the CPU and every GPU.
std::ostream& operator<<(std::ostream& out, const Machine& machine);

[[nodiscard]] std::string_view version() noexcept;

}  // namespace weft::harness
