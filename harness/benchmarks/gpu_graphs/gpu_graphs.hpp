#pragma once

// Graphs of GPU work, each beside the same by hand.

#include "interface/registry.hpp"
#include "support/fixture.hpp"

namespace weft::workloads::gpu_graphs {

void add_to(Registry& registry);
void add_cuda_to(Registry& registry);

/// Throws `InputError` unless the size is from 1 to `most`.
void require_size(const Case& wanted, std::uint64_t most);

[[nodiscard]] MakeBenchmark loop_maker();
[[nodiscard]] std::unique_ptr<Benchmark> make_cholesky(const Case& wanted, Context& context);

}  // namespace weft::workloads::gpu_graphs
