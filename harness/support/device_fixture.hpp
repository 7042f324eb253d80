#pragma once

#include "support/fixture.hpp"
#include "support/gpu_timing.hpp"

#include <weft/cuda.hpp>

namespace weft::workloads {

/// An untimed step. It returns when the device has done it.
inline void run_on_device(Context& context, const LaunchOptions& options, std::function<void(cudaStream_t)> enqueue) {
  context.tasks.wait(context.gpu->launch(std::move(enqueue), options));
}

/// A copy on the host, for a check.
template <class T>
[[nodiscard]] std::vector<T> fetched(Context& context, std::span<T> on_device) {
  std::vector<T> values(on_device.size());
  context.tasks.wait(context.gpu->download<T>(on_device, values, {.name = "fetch"}));
  return values;
}

/// A Fixture with memory on the device.
class DeviceFixture : public Fixture {
 public:
  DeviceFixture(const Case& input, Context& where) : Fixture(input, where), context(where), gpu(*where.gpu) {}

  template <class T>
  [[nodiscard]] std::span<T> device_array(std::size_t size) {
    return keep(gpu.device_buffer<T>(size))->span();
  }

  /// For a reference that may be left out: empty if the device has no room.
  template <class T>
  [[nodiscard]] std::span<T> device_array_if_room(std::size_t size) {
    try {
      return device_array<T>(size);
    } catch (const cuda::Error& error) {
      if (error.code() != cudaErrorMemoryAllocation) throw;
      return {};
    }
  }

  template <class T>
  [[nodiscard]] std::span<T> pinned_array(std::size_t size) {
    return keep(gpu.pinned_buffer<T>(size))->span();
  }

  template <class T>
  [[nodiscard]] std::span<T> device_output(std::size_t size) {
    const std::span<T> values = device_array<T>(size);
    add_device_output(std::as_writable_bytes(values));
    return values;
  }

  void add_device_output(std::span<std::byte> bytes) {
    if (bytes.empty()) return;
    add_poison([bytes](Context& now) {
      run_on_device(now, {.name = "poison", .writes = {bytes}}, [bytes](cudaStream_t stream) {
        cuda::check(cudaMemsetAsync(bytes.data(), 0xff, bytes.size(), stream), "poisoning an output");
      });
    });
  }

  Context& context;
  cuda::Device& gpu;
};

}  // namespace weft::workloads
