#pragma once

#include <weft/cuda/detail/pinned_ring.hpp>
#include <weft/task_system.hpp>

#include <functional>
#include <optional>
#include <vector>

namespace weft::workloads {

/// Runs a kernel over arrays in pageable memory, which need not fit on the device.
///
/// Each chunk is a chain of five launches: CPU tasks stage the inputs into a pinned slot, the device fetches them,
/// computes and sends the result back, and CPU tasks drain it. A chunk waits only for its slot, so all five overlap.
class HostPipeline {
 public:
  /// A chunk on the device. The result replaces the last input, which may be the first too.
  struct Chunk {
    std::size_t index;
    std::span<std::byte> first;
    std::span<std::byte> last;
  };

  struct Job {
    const char* name;
    std::vector<std::span<const std::byte>> inputs;
    std::span<std::byte> output;
    std::function<void(const Chunk&, cudaStream_t)> kernel;
    /// For kernels that pass state on: each comes after the one before, and the first after this.
    std::optional<Launch> chained_to{};
    std::vector<Region> state{};
  };

  /// For `inputs` arrays of `bytes` each. It takes at most 64 MiB of pinned memory for each, and as much on the device.
  HostPipeline(cuda::Device& gpu, std::size_t bytes, std::size_t inputs, std::size_t task_bytes);

  [[nodiscard]] std::size_t chunks() const { return ring_.chunks(); }
  [[nodiscard]] std::size_t chunk_bytes() const { return ring_.shape().chunk_bytes; }

  /// Returns the launch that ends after all the others. They keep what they use of the pipeline. Two calls must not be
  /// in flight at once.
  Launch launch(TaskSystem& tasks, cuda::Device& gpu, Job job, const LaunchOptions& options = {},
                std::source_location where = std::source_location::current()) const;

 private:
  weft::detail::PinnedRing ring_;
  std::shared_ptr<cuda::DeviceBuffer<std::byte>> device_;
};

template <class T>
[[nodiscard]] std::span<T> values_in(std::span<std::byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

}  // namespace weft::workloads
