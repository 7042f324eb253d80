#include "saxpy/saxpy.hpp"

namespace weft::workloads::saxpy {

void add_cuda_to(Registry& registry) {
  registry.test("saxpy").cuda.make = make_device_benchmark;
  registry.test("saxpy_host").cuda.make = make_host_benchmark;
}

}  // namespace weft::workloads::saxpy
