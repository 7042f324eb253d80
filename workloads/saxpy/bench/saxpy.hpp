#pragma once

#include "interface/registry.hpp"
#include "saxpy/operands.hpp"

#include <memory>

namespace weft::workloads::axpy {

[[nodiscard]] std::unique_ptr<Benchmark> make_cpu_benchmark(const Case& wanted, Context& context);
/// Input and output stay on the device.
[[nodiscard]] std::unique_ptr<Benchmark> make_device_benchmark(const Case& wanted, Context& context);
/// From pageable host memory through the device and back.
[[nodiscard]] std::unique_ptr<Benchmark> make_host_benchmark(const Case& wanted, Context& context);

/// The command `weft saxpy` around the launches of one device.
[[nodiscard]] Command::Run on_files(Launch (*launch)(Context&, float a, const Operands&));

void add_to(Registry& registry);
void add_cuda_to(Registry& registry);

}  // namespace weft::workloads::axpy
