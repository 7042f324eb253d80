#pragma once

#include "benchmarks/pipeline/pipeline.hpp"
#include "support/cpu_peer.hpp"
#include "support/gpu_timing.hpp"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace weft::workloads::pipeline {

/// How a thread waits for its stream.
enum class Waiting : std::uint8_t {
  spinning,  ///< `cudaStreamSynchronize`, as CUDA does it by default.
  sleeping,  ///< On an event made with `cudaEventBlockingSync`.
};

/// The reference: the same parser and kernels, with each task taking its files through every step on a stream of its
/// own, and waiting for that stream where it needs a result.
class BlockingStreams {
 public:
  /// It borrows a lane for each thread that may call at once. `gpu` serves only to allocate.
  BlockingStreams(cuda::Device& gpu, std::span<latency::Lane> lanes);

  void run(const CpuPeer& peer, Waiting waiting, std::span<const std::filesystem::path> logs,
           std::span<latency::Summary> summaries);

 private:
  /// What one task needs.
  class Desk {
   public:
    Desk(cuda::Device& gpu, latency::Lane& lane);

    [[nodiscard]] latency::Summary process(const std::filesystem::path& log, Waiting waiting);

   private:
    void wait(Waiting waiting) const;

    latency::Lane& lane_;
    std::string text_;
    int ordinal_;
    ReferenceStream stream_;
    std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, cudaError_t (*)(cudaEvent_t)> event_{nullptr, cudaEventDestroy};
    cuda::DeviceBuffer<std::byte> filter_scratch_;
    cuda::DeviceBuffer<std::byte> sort_scratch_;
  };

  [[nodiscard]] std::shared_ptr<Desk> borrow_desk();

  std::deque<Desk> desks_;
  std::mutex mutex_;  ///< Guards `free_desks_`.
  std::vector<Desk*> free_desks_;
};

}  // namespace weft::workloads::pipeline
