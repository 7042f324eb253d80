#pragma once

#include "atax/operands.hpp"
#include "interface/chosen.hpp"
#include "support/fixture.hpp"

#include <ostream>

namespace weft::workloads::atax_workload {

// On a dataset, every run of every side first fills the input, and its sample has these details.
inline constexpr const char* init_detail = "init ms";
/// For CUDA: the kernel's time as the host sees it, launching and waiting included.
inline constexpr const char* wall_detail = "wall ms";

inline constexpr const char* openmp_reference = "plain loops on OpenMP";

[[nodiscard]] inline Method method_named(const std::string& algorithm) {
  return chosen<Method>("--algorithm", algorithm, {{"tuned", Method::tuned}, {"atomic", Method::atomic}});
}

[[nodiscard]] MakeBenchmark cpu_maker();
[[nodiscard]] MakeBenchmark cuda_maker();

/// Prints the table of every side over the datasets. `make_cuda` is empty where there is no GPU. False if a side's
/// result was wrong.
[[nodiscard]] bool compare(const Arguments& arguments, Context& context, const MakeBenchmark& make_cuda,
                           std::ostream& out);

}  // namespace weft::workloads::atax_workload
