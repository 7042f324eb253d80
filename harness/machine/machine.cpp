#include "machine/machine.hpp"

#include <weft/kernels/detail/vector_compiler.hpp>
#include <weft/kernels/instruction_set.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

namespace weft::harness {
namespace {

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown";
}

double gibibytes(std::size_t bytes) { return static_cast<double>(bytes) / (1 << 30); }

}  // namespace

Machine describe_machine(const RuntimeChoice& runtime) {
  return {.version = WEFT_VERSION,
          .cpu = cpu_name(),
          .instruction_set = std::string(to_string(kernels::best_instruction_set())),
          .threads = runtime.threads,
          .memory_bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
          .gpus = runtime.device == DeviceChoice::cpu ? Gpus{.why_none = "--device cpu was given"} : find_gpus(),
          .compiler = WEFT_COMPILER,
          .vector_compiler = std::string(kernels::vector_compiler()),
          .cuda = cuda_version()};
}

std::ostream& operator<<(std::ostream& out, const Machine& machine) {
  out << fmt::format("weft {}: {}, {}, {}\n", machine.version, machine.compiler, machine.vector_compiler,
                     machine.cuda.empty() ? "no CUDA" : "CUDA " + machine.cuda);
  out << fmt::format("CPU: {}, {}, {:.1f} GiB, {} thread{}\n", machine.cpu, machine.instruction_set,
                     gibibytes(machine.memory_bytes), machine.threads, machine.threads == 1 ? "" : "s");
  for (const Gpu& gpu : machine.gpus.found) {
    out << fmt::format("GPU: {}, {} multiprocessors, {:.1f} GiB, compute capability {}{}\n", gpu.name,
                       gpu.multiprocessors, gibibytes(gpu.memory_bytes), gpu.capability,
                       &gpu == machine.gpus.found.data() ? "" : " (not used)");
  }
  if (machine.gpus.found.empty()) out << "GPU: none, so no CUDA rows: " << machine.gpus.why_none << '\n';
  return out;
}

std::string_view version() noexcept { return WEFT_VERSION; }

}  // namespace weft::harness
