#include "atax/bench/openmp_loop.hpp"

namespace weft::workloads::atax_workload {

RangeLoop openmp_loop(std::size_t /*threads*/) { return {}; }

}  // namespace weft::workloads::atax_workload
