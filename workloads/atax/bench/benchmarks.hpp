#pragma once

#include "atax/bench/method.hpp"
#include "interface/benchmark.hpp"

#include <memory>
#include <ostream>

namespace weft::workloads::atax_workload {

// On a dataset, every run of every side first fills the input, and its sample has these details.
inline constexpr const char* init_detail = "init ms";
/// For CUDA: the kernel's time as the host sees it, launching and waiting included.
inline constexpr const char* wall_detail = "wall ms";

using MakeBenchmark = std::unique_ptr<Benchmark> (*)(const Case&, Context&);

[[nodiscard]] std::unique_ptr<Benchmark> make_cpu_benchmark(const Case& wanted, Context& context);
[[nodiscard]] std::unique_ptr<Benchmark> make_cuda_benchmark(const Case& wanted, Context& context);

/// Prints the table of every side over the datasets. `make_cuda` is null where there is no GPU. False if a side's
/// result was wrong.
[[nodiscard]] bool compare(const Arguments& arguments, Context& context, MakeBenchmark make_cuda, std::ostream& out);

}  // namespace weft::workloads::atax_workload
