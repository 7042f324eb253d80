#pragma once

// A benchmark's untimed steps on the GPU. Each returns when the device has done it.

#include "interface/context.hpp"

#include <weft/cuda.hpp>

#include <functional>
#include <span>
#include <string>
#include <utility>

namespace weft::workloads {

inline void run_on_device(Context& context, const LaunchOptions& options, std::function<void(cudaStream_t)> enqueue) {
  context.tasks.wait(context.gpu->launch(std::move(enqueue), options));
}

/// Sets every bit, which as floats is NaN.
template <class... T>
void poison_on_device(Context& context, const std::string& name, std::span<T>... outputs) {
  run_on_device(context, {.name = name, .writes = {outputs...}}, [outputs...](cudaStream_t stream) {
    for (const std::span<std::byte> bytes : {std::as_writable_bytes(outputs)...}) {
      if (!bytes.empty()) cuda::check(cudaMemsetAsync(bytes.data(), 0xff, bytes.size(), stream), "poisoning an output");
    }
  });
}

}  // namespace weft::workloads
