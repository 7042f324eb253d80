#pragma once

// A scan of pageable memory on the GPU. Each chunk is five launches: CPU tasks stage it into a pinned slot, the device
// fetches it, scans it and sends it back, and CPU tasks drain it. A chunk waits for its slot, and its kernel for the
// kernel before, which leaves the carry on the device. So all five overlap.

#include <weft/cuda.hpp>
#include <weft/kernels/scan_cuda.hpp>

#include <algorithm>
#include <cstring>
#include <memory>
#include <source_location>
#include <span>
#include <string>
#include <vector>

namespace weft::workloads::scan {

/// Scans a chunk in place, counting on from the carry. It alone knows the elements' type.
using ChunkScan = void (*)(std::span<std::byte> chunk, kernels::ScanKind kind, std::byte* carry,
                           std::span<std::byte> scratch, cudaStream_t stream);

/// Makes the launches of one scan. They keep what they need, so this may go as soon as they are made.
class HostPipeline {
 public:
  struct Job {
    std::span<const std::byte> input;
    std::span<std::byte> output;
    kernels::ScanKind kind;
    ChunkScan scan_chunk;
  };

  HostPipeline(TaskSystem& tasks, cuda::Device& gpu, const Job& job, const LaunchOptions& options,
               std::source_location where)
      : tasks_(tasks),
        gpu_(gpu),
        job_(job),
        options_(options),
        name_(options.name.empty() ? "scan" : options.name),
        where_(where),
        chunk_bytes_(
            std::clamp(job.input.size() / wanted_chunks / task_bytes * task_bytes, 2 * task_bytes, most_chunk_bytes)) {
    const std::size_t ring_bytes = std::min(job.input.size(), slots * chunk_bytes_);
    memory_ = std::make_shared<Memory>(
        Memory{gpu.pinned_buffer<std::byte>(ring_bytes), gpu.device_buffer<std::byte>(ring_bytes),
               gpu.device_buffer<std::byte>(kernels::scan_scratch_bytes<float>(chunk_bytes_ / sizeof(float))),
               gpu.device_buffer<std::byte>(sizeof(double))});
  }

  /// Returns the launch that ends after all the others.
  Launch launch() {
    const Launch start = tasks_.launch(0, [](std::size_t) {}, step(" start", options_.after, {}, {}), where_);
    const auto clear = [memory = memory_](cudaStream_t stream) {
      kernels::prepare_scan_scratch(memory->scratch.span(), stream);
      cudaMemsetAsync(memory->carry.data(), 0, memory->carry.size(), stream);
    };
    Launch scanned = on_gpu(clear, step(" clear", {start}, {}, {memory_->scratch.span(), memory_->carry.span()}));
    std::vector<Launch> slot_free(slots, start);
    for (std::size_t chunk = 0; chunk * chunk_bytes_ < job_.input.size(); ++chunk) {
      launch_chunk(chunk, slot_free[chunk % slots], scanned);
    }
    slot_free.push_back(scanned);
    return tasks_.launch(
        0, [](std::size_t) {},
        {.name = name_,
         .after = std::move(slot_free),
         .priority = options_.priority,
         .reads = options_.reads,
         .writes = options_.writes},
        where_);
  }

 private:
  static constexpr std::size_t slots = 8;
  static constexpr std::size_t most_chunk_bytes = std::size_t{8} << 20;
  static constexpr std::size_t task_bytes = std::size_t{256} << 10;
  /// Nothing overlaps the first chunk's way in or the last one's way out, so smaller arrays get smaller chunks.
  static constexpr std::size_t wanted_chunks = 16;

  struct Memory {
    cuda::PinnedBuffer<std::byte> pinned_slots;
    cuda::DeviceBuffer<std::byte> device_slots;
    cuda::DeviceBuffer<std::byte> scratch;
    cuda::DeviceBuffer<std::byte> carry;
  };

  template <class Byte>
  static std::span<Byte> part(std::span<Byte> whole, std::size_t index, std::size_t size) {
    return whole.subspan(index * size, std::min(size, whole.size() - index * size));
  }

  /// Replaces `slot_free` and `scanned` with this chunk's.
  void launch_chunk(std::size_t chunk, Launch& slot_free, Launch& scanned) {
    const std::span input = part(job_.input, chunk, chunk_bytes_);
    const std::span pinned = memory_->pinned_slots.span().subspan(chunk % slots * chunk_bytes_, input.size());
    const std::span device = memory_->device_slots.span().subspan(chunk % slots * chunk_bytes_, input.size());
    const auto scan = [job = job_, device, memory = memory_](cudaStream_t stream) {
      job.scan_chunk(device, job.kind, memory->carry.data(), memory->scratch.span(), stream);
    };

    const Launch staged = copy_on_host(" stage", input, pinned, slot_free);
    const Launch uploaded = copy_on_gpu(" upload", pinned, device, staged);
    scanned = on_gpu(
        scan, step(" kernel", {uploaded, scanned}, {}, {device, memory_->scratch.span(), memory_->carry.span()}));
    const Launch downloaded = copy_on_gpu(" download", device, pinned, scanned);
    slot_free = copy_on_host(" drain", pinned, part(job_.output, chunk, chunk_bytes_), downloaded);
  }

  Launch copy_on_host(const char* name, std::span<const std::byte> from, std::span<std::byte> to, const Launch& after) {
    const auto copy = [from, to, memory = memory_](Range range) {
      std::memcpy(&to[range.first], &from[range.first], range.size());
    };
    return tasks_.launch(blocks(from.size(), task_bytes), copy, step(name, {after}, {from}, {to}), where_);
  }

  Launch copy_on_gpu(const char* name, std::span<const std::byte> from, std::span<std::byte> to, const Launch& after) {
    const auto copy = [from, to, memory = memory_](cudaStream_t stream) {
      cudaMemcpyAsync(to.data(), from.data(), from.size(), cudaMemcpyDefault, stream);
    };
    return on_gpu(copy, step(name, {after}, {from}, {to}));
  }

  /// Enqueueing takes microseconds and keeps the link busy, so it goes ahead of the other chunks' host copies.
  template <class Enqueue>
  Launch on_gpu(const Enqueue& enqueue, LaunchOptions options) {
    options.priority = Priority::high;
    return gpu_.launch(enqueue, options, where_);
  }

  [[nodiscard]] LaunchOptions step(const char* name, Dependencies after, std::vector<Region> reads,
                                   std::vector<Region> writes) const {
    return {name_ + name, std::move(after), options_.priority, std::move(reads), std::move(writes)};
  }

  TaskSystem& tasks_;
  cuda::Device& gpu_;
  Job job_;
  const LaunchOptions& options_;
  std::string name_;
  std::source_location where_;
  std::size_t chunk_bytes_;
  std::shared_ptr<Memory> memory_;  ///< Every launch that uses it keeps it.
};

}  // namespace weft::workloads::scan
