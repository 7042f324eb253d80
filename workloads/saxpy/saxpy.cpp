#include "saxpy/saxpy.hpp"

namespace weft::workloads::saxpy {

void add_to(Registry& registry) {
  registry.tests.push_back({
      .name = "saxpy",
      .summary = "result = a·x + y on floats",
      .size_unit = "elements",
      .takes_fill = true,
      .options = {{"--passes", "How often a·x is added; the tiled algorithm does them all tile by tile", "1"}},
      .cpu = {{{"stream"}, {"scalar", true}, {"ispc"}, {"tiled"}}, {20'000'000}, {2'000'000}, make_cpu_benchmark},
      .cuda = {{{"tuned"}}, {std::uint64_t{1} << 28}, {std::uint64_t{1} << 26}},
  });
  registry.tests.push_back({
      .name = "saxpy_host",
      .summary = "saxpy on the GPU, from and to pageable host memory",
      .size_unit = "elements",
      .takes_fill = true,
      .cuda = {{{"overlapped"}}, {100'000'000}, {8'000'000}},
  });
}

}  // namespace weft::workloads::saxpy
