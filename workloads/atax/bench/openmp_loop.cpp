#include "atax/bench/openmp_loop.hpp"

namespace weft::workloads::atax_workload {

RangeLoop openmp_loop(std::size_t threads) {
  return [threads](std::size_t count, const RangeBody& body) {
#pragma omp parallel for schedule(static) num_threads(static_cast<int>(threads))
    for (std::size_t part = 0; part < threads; ++part) body(count * part / threads, count * (part + 1) / threads);
  };
}

}  // namespace weft::workloads::atax_workload
