#pragma once

#include "interface/context.hpp"
#include "saxpy/operands.hpp"
#include "support/timestamp.hpp"

#include <weft/cuda.hpp>

#include <memory>
#include <source_location>
#include <vector>

namespace weft::workloads::axpy {

/// saxpy on the GPU for arrays in pageable memory, which need not fit on the device.
///
/// Each chunk is a chain of five launches: CPU tasks stage x and y into a pinned slot, the device fetches them,
/// computes and sends the result back, and CPU tasks drain it. A chunk waits only for its slot, so all five overlap.
class HostPipeline {
 public:
  enum class Kernels : std::uint8_t { untimed, timed };

  /// For arrays of `size` floats. It takes at most 128 MiB of pinned memory, and as much on the device.
  HostPipeline(cuda::Device& gpu, std::size_t size, Kernels kernels);

  /// The launches keep what they use of the pipeline. Two calls must not be in flight at once.
  Launch launch(Context& context, float a, const Operands& operands, const LaunchOptions& options = {},
                std::source_location where = std::source_location::current()) const;
  /// The time of the last call's kernels on the device, added up.
  [[nodiscard]] double kernel_ms() const;

 private:
  struct KernelTime {
    Timestamp start;
    Timestamp stop;
  };

  /// A slot holds a chunk of x, then one of y, which the result replaces.
  struct Ring {
    cuda::PinnedBuffer<float> pinned;
    cuda::DeviceBuffer<float> device;
    std::vector<KernelTime> kernel_times;  ///< One for each chunk, or none.
  };

  /// `options.after` is what frees the slot. Returns the chunk's last launch, after which the slot is free again.
  Launch launch_chunk(Context& context, float a, const Operands& chunk, std::size_t index, const LaunchOptions& options,
                      std::source_location where) const;

  std::size_t chunk_floats_;
  std::shared_ptr<Ring> ring_;
};

}  // namespace weft::workloads::axpy
