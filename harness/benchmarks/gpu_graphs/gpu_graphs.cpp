#include "benchmarks/gpu_graphs/gpu_graphs.hpp"

#include "interface/errors.hpp"

namespace weft::workloads::gpu_graphs {

void require_size(const Case& wanted, std::uint64_t most) {
  if (wanted.size != 0 && wanted.size <= most) return;
  throw InputError("--size must be from 1 to " + std::to_string(most) + " for this test, not " +
                   std::to_string(wanted.size));
}

void add_to(Registry& registry) {
  const auto add = [&](const char* name, const char* summary, const char* size_unit, Path path) {
    registry.tests.push_back(
        {.name = name, .summary = summary, .size_unit = size_unit, .pools_only = true, .cuda = std::move(path)});
  };
  const Path wide{{{"stencil"}, {"butterfly"}, {"random"}}, {32}, {8}};
  add("gpu_wide", "30 steps of 200 µs kernels, each after three of the step before", "kernels a step", wide);
  add("gpu_wide_short", "The same with 60 steps of 20 µs", "kernels a step", wide);
  add("gpu_loop", "Two small kernels a round, until a flag on the device clears", "rounds",
      {{{"device"}, {"host"}}, {1000}, {100}});
  add("gpu_cholesky", "A Cholesky factor of doubles, as a flow of cuBLAS and cuSOLVER calls on tiles", "rows",
      {{{"flow"}}, {16384}, {2048}});
}

}  // namespace weft::workloads::gpu_graphs
