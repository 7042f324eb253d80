#pragma once

#include "render/bench/benchmark_input.hpp"

#include <memory>

namespace weft::workloads::render {

/// Throws Unavailable for a `per-pixel` row that would take minutes.
[[nodiscard]] std::unique_ptr<Benchmark> make_cpu_benchmark(BenchmarkInput input);
/// Defined only in a build with CUDA.
[[nodiscard]] std::unique_ptr<Benchmark> make_gpu_benchmark(BenchmarkInput input, Context& context);

}  // namespace weft::workloads::render
