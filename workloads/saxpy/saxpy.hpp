#pragma once

#include "interface/registry.hpp"

#include <memory>

namespace weft::workloads::saxpy {

[[nodiscard]] std::unique_ptr<Benchmark> make_cpu_benchmark(const Case& wanted, Context& context);
/// Input and output stay on the device.
[[nodiscard]] std::unique_ptr<Benchmark> make_device_benchmark(const Case& wanted, Context& context);
/// From pageable host memory through the device and back.
[[nodiscard]] std::unique_ptr<Benchmark> make_host_benchmark(const Case& wanted, Context& context);

void add_to(Registry& registry);
void add_cuda_to(Registry& registry);

}  // namespace weft::workloads::saxpy
