#pragma once

#include "benchmarks/scheduler/program.hpp"
#include "interface/benchmark.hpp"

#include <memory>

namespace weft::workloads::scheduler {

enum class Submission : std::uint8_t {
  blocking,  ///< A `run` for each step in turn.
  async,     ///< A `launch` for each step with its dependencies, then one `sync`.
};

[[nodiscard]] std::unique_ptr<Benchmark> make_benchmark(std::unique_ptr<Program> program, Submission submission,
                                                        std::size_t threads);

}  // namespace weft::workloads::scheduler
