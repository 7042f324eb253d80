#pragma once

#include "benchmarks/overhead/peers.hpp"
#include "interface/benchmark.hpp"

#include <memory>

namespace weft::workloads::overhead {

enum class BulkWork : std::uint8_t {
  empty,
  copy,    ///< A task adds 1 to 512 integers, from one buffer into the other.
  skewed,  ///< Task t loops 400 t times.
  idle,    ///< Empty, with a launch every 10 ms. The time is the process's CPU time.
};

/// `wanted.size` blocking launches of 64 tasks.
[[nodiscard]] std::unique_ptr<Benchmark> make_bulk(BulkWork work, const Case& wanted, std::vector<BulkPeer> peers);

}  // namespace weft::workloads::overhead
