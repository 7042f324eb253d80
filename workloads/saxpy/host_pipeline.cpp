#include "saxpy/host_pipeline.hpp"

#include "saxpy/float_copy.hpp"
#include "support/declared.hpp"

#include <weft/kernels/saxpy_cuda.hpp>

namespace weft::workloads::axpy {
namespace {

constexpr std::size_t slots = 8;
constexpr std::size_t max_chunk_floats = std::size_t{1} << 21;
/// Nothing overlaps the first chunk's way in or the last one's way out, so smaller arrays get smaller chunks.
constexpr std::size_t wanted_chunks = 16;

std::size_t chunk_floats_for(std::size_t size) {
  return std::clamp(size / wanted_chunks / task_floats * task_floats, 2 * task_floats, max_chunk_floats);
}

}  // namespace

HostPipeline::HostPipeline(cuda::Device& gpu, std::size_t size, Kernels kernels)
    : chunk_floats_(chunk_floats_for(size)), ring_(std::make_shared<Ring>()) {
  const std::size_t chunks = (size + chunk_floats_ - 1) / chunk_floats_;
  ring_->pinned = gpu.pinned_buffer<float>(std::min(slots, chunks) * 2 * chunk_floats_);
  ring_->device = gpu.device_buffer<float>(ring_->pinned.size());
  if (kernels == Kernels::timed) ring_->kernel_times.resize(chunks);
}

Launch HostPipeline::launch(Context& context, float a, const Operands& operands, const LaunchOptions& options,
                            std::source_location where) const {
  const std::string name = options.name.empty() ? "saxpy" : options.name;
  const std::size_t chunks = operands.chunks(chunk_floats_);
  std::vector<Launch> slot_free(slots);
  for (std::size_t index = 0; index < chunks; ++index) {
    Launch& slot = slot_free[index % slots];
    slot = launch_chunk(
        context, a, operands.chunk(index, chunk_floats_), index,
        {.name = name, .after = index < slots ? options.after : Dependencies{slot}, .priority = options.priority},
        where);
  }
  return context.tasks.launch(
      0, [](std::size_t) {},
      with_declarations_of(options, {.name = name,
                                     .after = chunks == 0 ? options.after : Dependencies(std::move(slot_free)),
                                     .priority = options.priority}),
      where);
}

Launch HostPipeline::launch_chunk(Context& context, float a, const Operands& chunk, std::size_t index,
                                  const LaunchOptions& options, std::source_location where) const {
  // y starts at a whole task's share, which aligns it like x.
  const std::size_t y_offset = chunk.chunks(task_floats) * task_floats;
  const std::size_t slot_offset = index % slots * 2 * chunk_floats_;
  const std::span pinned = ring_->pinned.span().subspan(slot_offset, y_offset + chunk.size());
  const std::span device = ring_->device.span().subspan(slot_offset, y_offset + chunk.size());
  const std::span pinned_y = pinned.subspan(y_offset);
  const std::span device_y = device.subspan(y_offset);

  const auto stage = [ring = ring_, chunk, pinned, pinned_y](Range range) {
    const Operands part = chunk.part(range);
    std::ranges::copy(part.x, &pinned[range.first]);
    std::ranges::copy(part.y, &pinned_y[range.first]);
  };
  const auto upload = [ring = ring_, pinned, device](cudaStream_t stream) { enqueue_copy(pinned, device, stream); };
  const auto compute = [ring = ring_, a, device, device_y, index](cudaStream_t stream) {
    const bool is_timed = !ring->kernel_times.empty();
    if (is_timed) ring->kernel_times[index].start.record(stream);
    kernels::saxpy(a, device.first(device_y.size()), device_y, device_y, stream);
    if (is_timed) ring->kernel_times[index].stop.record(stream);
  };
  const auto download = [ring = ring_, device_y, pinned_y](cudaStream_t stream) {
    enqueue_copy(device_y, pinned_y, stream);
  };
  const auto drain = [ring = ring_, chunk, pinned_y](Range range) {
    std::ranges::copy(pinned_y.subspan(range.first, range.size()), chunk.part(range).result.begin());
  };

  const auto shares = blocks(chunk.size(), task_floats);
  Dependencies after = options.after;
  const auto step = [&](const char* name, Priority priority, std::vector<Region> reads, Region writes) {
    return LaunchOptions{.name = options.name + name,
                         .after = std::move(after),
                         .priority = priority,
                         .reads = std::move(reads),
                         .writes = {writes}};
  };
  after = {context.tasks.launch(shares, stage, step(" stage", options.priority, {chunk.x, chunk.y}, pinned), where)};
  // Enqueueing takes microseconds and keeps the link busy, so it goes ahead of the other chunks' host copies.
  after = {context.gpu->launch(upload, step(" upload", Priority::high, {pinned}, device), where)};
  after = {context.gpu->launch(compute, step(" kernel", Priority::high, {device}, device_y), where)};
  after = {context.gpu->launch(download, step(" download", Priority::high, {device_y}, pinned_y), where)};
  return context.tasks.launch(shares, drain, step(" drain", options.priority, {pinned_y}, chunk.result), where);
}

double HostPipeline::kernel_ms() const {
  double ms = 0;
  for (const KernelTime& time : ring_->kernel_times) ms += time.stop.ms_since(time.start);
  return ms;
}

}  // namespace weft::workloads::axpy
