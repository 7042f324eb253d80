#include "saxpy/host_pipeline.hpp"

#include "saxpy/float_copy.hpp"
#include "support/launch_and_sync.hpp"

#include <weft/kernels/saxpy_cuda.hpp>

#include <array>

namespace weft::workloads::saxpy {
namespace {

constexpr std::size_t slots = 8;
constexpr std::size_t max_chunk_floats = std::size_t{1} << 21;
/// Nothing overlaps the first chunk's way in or the last one's way out, so smaller arrays get smaller chunks.
constexpr std::size_t wanted_chunks = 16;

std::size_t chunk_floats_for(std::size_t size) {
  return std::clamp(size / wanted_chunks / task_floats * task_floats, 2 * task_floats, max_chunk_floats);
}

}  // namespace

HostPipeline::HostPipeline(cuda::Device& gpu, std::size_t size)
    : chunk_floats_(chunk_floats_for(size)),
      kernel_times_((size + chunk_floats_ - 1) / chunk_floats_),
      pinned_slots_(gpu.pinned_buffer<float>(std::min(slots, kernel_times_.size()) * 2 * chunk_floats_)),
      device_slots_(gpu.device_buffer<float>(pinned_slots_.size())) {}

void HostPipeline::run(Context& context, float a, const Operands& operands) {
  launch_and_sync(context.tasks, [&] {
    std::array<Launch, slots> slot_free;
    for (std::size_t index = 0; index < kernel_times_.size(); ++index) {
      Launch& slot = slot_free[index % slots];
      slot = launch_chunk(context, a, operands.chunk(index, chunk_floats_), index, slot);
    }
  });
}

Launch HostPipeline::launch_chunk(Context& context, float a, const Operands& chunk, std::size_t index,
                                  const Launch& slot_free) {
  // y starts at a whole task's share, which aligns it like x.
  const std::size_t tasks = chunk.chunks(task_floats);
  const std::size_t y_offset = tasks * task_floats;
  const std::size_t slot_offset = index % slots * 2 * chunk_floats_;
  const std::span pinned = pinned_slots_.span().subspan(slot_offset, y_offset + chunk.size());
  const std::span device = device_slots_.span().subspan(slot_offset, y_offset + chunk.size());
  const std::span pinned_y = pinned.subspan(y_offset);
  const std::span device_y = device.subspan(y_offset);

  const auto stage = [chunk, pinned, pinned_y](std::size_t task) {
    const Operands part = chunk.chunk(task, task_floats);
    std::ranges::copy(part.x, &pinned[task * task_floats]);
    std::ranges::copy(part.y, &pinned_y[task * task_floats]);
  };
  const auto upload = [pinned, device](cudaStream_t stream) { enqueue_copy(pinned, device, stream); };
  const auto compute = [a, device, device_y, &time = kernel_times_[index]](cudaStream_t stream) {
    time.start.record(stream);
    kernels::saxpy_cuda(a, device.first(device_y.size()), device_y, device_y, stream);
    time.stop.record(stream);
  };
  const auto download = [device_y, pinned_y](cudaStream_t stream) { enqueue_copy(device_y, pinned_y, stream); };
  const auto drain = [chunk, pinned_y](std::size_t task) {
    const std::span to = chunk.chunk(task, task_floats).result;
    std::ranges::copy(pinned_y.subspan(task * task_floats, to.size()), to.begin());
  };

  // Enqueueing takes microseconds and keeps the link busy, so it goes ahead of the other chunks' host copies.
  const auto on_gpu = [&](const auto& enqueue, const char* name, const Launch& after) {
    return context.gpu->launch(enqueue, {.name = name, .after = {after}, .priority = Priority::high});
  };
  const Launch staged = context.tasks.launch(tasks, stage, {.name = "saxpy stage", .after = {slot_free}});
  const Launch uploaded = on_gpu(upload, "saxpy upload", staged);
  const Launch computed = on_gpu(compute, "saxpy kernel", uploaded);
  const Launch downloaded = on_gpu(download, "saxpy download", computed);
  return context.tasks.launch(tasks, drain, {.name = "saxpy drain", .after = {downloaded}});
}

double HostPipeline::kernel_ms() const {
  double ms = 0;
  for (const KernelTime& time : kernel_times_) ms += time.stop.ms_since(time.start);
  return ms;
}

}  // namespace weft::workloads::saxpy
