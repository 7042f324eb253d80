#pragma once

// A benchmark's untimed steps on the GPU. Each returns when the device has done it.

#include "interface/context.hpp"

#include <weft/cuda.hpp>

#include <functional>
#include <span>
#include <utility>

namespace weft::workloads {

inline void run_on_device(Context& context, const LaunchOptions& options, std::function<void(cudaStream_t)> enqueue) {
  context.tasks.wait(context.gpu->launch(std::move(enqueue), options));
}

/// Sets every bit, which as floats is NaN.
template <class T>
void poison_on_device(Context& context, const char* name, std::span<T> output) {
  if (output.empty()) return;
  run_on_device(context, {.name = name, .writes = {output}}, [output](cudaStream_t stream) {
    cuda::check(cudaMemsetAsync(output.data(), 0xff, output.size_bytes(), stream), "poisoning an output");
  });
}

}  // namespace weft::workloads
