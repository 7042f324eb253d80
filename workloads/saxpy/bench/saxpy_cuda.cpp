#include "saxpy/bench/saxpy.hpp"

#include <weft/workloads/saxpy_cuda.hpp>

namespace weft::workloads {

void axpy::add_cuda_to(Registry& registry) {
  registry.test("saxpy").cuda.make = make_device_benchmark;
  registry.test("saxpy_host").cuda.make = make_host_benchmark;
  registry.command("saxpy").cuda = on_files([](Context& context, float a, const Operands& all) {
    return saxpy_host(context.tasks, *context.gpu, a, all.x, all.y, all.result);
  });
}

}  // namespace weft::workloads
