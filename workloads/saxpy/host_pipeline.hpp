#pragma once

#include "interface/context.hpp"
#include "saxpy/operands.hpp"
#include "support/gpu_timing.hpp"

#include <vector>

namespace weft::workloads::saxpy {

/// saxpy on the GPU for arrays in pageable memory, which need not fit on the device.
///
/// Each chunk is a chain of five launches: CPU tasks stage x and y into a pinned slot, the device fetches them,
/// computes and sends the result back, and CPU tasks drain it. A chunk waits only for its slot, so all five overlap.
class HostPipeline {
 public:
  /// For arrays of `size` floats. It takes at most 128 MiB of pinned memory, and as much on the device.
  HostPipeline(cuda::Device& gpu, std::size_t size);

  /// Returns when the result is in place.
  void run(Context& context, float a, const Operands& operands);
  /// The time of the last run's kernels on the device, added up.
  [[nodiscard]] double kernel_ms() const;

 private:
  struct KernelTime {
    Timestamp start;
    Timestamp stop;
  };

  /// Returns the chunk's last launch, after which its slot is free again.
  Launch launch_chunk(Context& context, float a, const Operands& chunk, std::size_t index, const Launch& slot_free);

  std::size_t chunk_floats_;
  std::vector<KernelTime> kernel_times_;  ///< One for each chunk.
  /// A slot holds a chunk of x, then one of y, which the result replaces.
  cuda::PinnedBuffer<float> pinned_slots_;
  cuda::DeviceBuffer<float> device_slots_;
};

}  // namespace weft::workloads::saxpy
