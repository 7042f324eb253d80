#include "support/host_pipeline.hpp"

#include "support/declared.hpp"

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

namespace weft::workloads {
namespace {

constexpr std::size_t slots = 8;
constexpr std::size_t most_chunk_bytes = std::size_t{8} << 20;
/// Nothing overlaps the first chunk's way in or the last one's way out, so smaller arrays get smaller chunks.
constexpr std::size_t wanted_chunks = 16;

std::size_t chunk_bytes_for(std::size_t bytes, std::size_t task_bytes) {
  return std::clamp(bytes / wanted_chunks / task_bytes * task_bytes, 2 * task_bytes, most_chunk_bytes);
}

}  // namespace

HostPipeline::HostPipeline(cuda::Device& gpu, std::size_t bytes, std::size_t inputs, std::size_t task_bytes)
    : ring_(gpu, {slots, chunk_bytes_for(bytes, task_bytes), task_bytes}, bytes, inputs),
      device_(std::make_shared<cuda::DeviceBuffer<std::byte>>(gpu.device_buffer<std::byte>(ring_.size()))) {}

Launch HostPipeline::launch(TaskSystem& tasks, cuda::Device& gpu, Job job, const LaunchOptions& options,
                            std::source_location where) const {
  const std::string name = options.name.empty() ? job.name : options.name;
  Dependencies after;
  const auto step = [&](const char* part, Priority priority, std::vector<Region> reads, std::vector<Region> writes) {
    return LaunchOptions{name + part, std::exchange(after, {}), priority, std::move(reads), std::move(writes)};
  };
  // Enqueueing takes microseconds and keeps the link busy, so it goes ahead of the other chunks' host copies.
  const auto on_gpu = [&](const char* part, auto enqueue, Region read, std::vector<Region> writes) {
    auto keeping = [enqueue = std::move(enqueue), kept = device_](cudaStream_t stream) { enqueue(stream); };
    return gpu.launch(std::move(keeping), step(part, Priority::high, {read}, std::move(writes)), where);
  };

  std::vector<Launch> slot_free(slots);
  for (std::size_t chunk = 0; chunk < chunks(); ++chunk) {
    const std::span output = ring_.part(job.output, chunk);
    const std::span pinned = ring_.slot(chunk);
    const std::span device = ring_.slot(chunk, device_->span());
    const std::span pinned_result = pinned.last(output.size());
    const Chunk on_device{chunk, device.first(output.size()), device.last(output.size())};
    std::vector inputs = job.inputs;
    for (auto& input : inputs) input = ring_.part(input, chunk);
    std::vector<Region> written = job.state;
    written.emplace_back(on_device.last);

    const auto stage = [ring = ring_, inputs, pinned](Range range) {
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        std::memcpy(&pinned[i * ring.stride_for(inputs[i].size()) + range.first], &inputs[i][range.first],
                    range.size());
      }
    };
    const auto compute = [kernel = job.kernel, on_device](cudaStream_t stream) { kernel(on_device, stream); };
    const auto drain = [ring = ring_, pinned_result, output](Range range) {
      std::memcpy(&output[range.first], &pinned_result[range.first], range.size());
    };

    const auto shares = blocks(output.size(), ring_.shape().task_bytes);
    Launch& drained = slot_free[chunk % slots];
    after = chunk < slots ? options.after : Dependencies{drained};
    after = {tasks.launch(shares, stage,
                          step(" stage", options.priority, std::vector<Region>(inputs.begin(), inputs.end()), {pinned}),
                          where)};
    after = {on_gpu(" upload", ring_.transfer(pinned, device), pinned, {device})};
    if (job.chained_to) after.push_back(*job.chained_to);
    after = {on_gpu(" kernel", compute, device, std::move(written))};
    if (job.chained_to) job.chained_to = *after.begin();
    after = {on_gpu(" download", ring_.transfer(on_device.last, pinned_result), on_device.last, {pinned_result})};
    drained = tasks.launch(shares, drain, step(" drain", options.priority, {pinned_result}, {output}), where);
  }

  after = std::move(slot_free);
  if (chunks() == 0) after = options.after;
  if (job.chained_to) after.push_back(*job.chained_to);
  return tasks.launch(0, [](std::size_t) {}, with_declarations_of(options, step("", options.priority, {}, {})), where);
}

}  // namespace weft::workloads
