#include <weft/workloads/scan_cuda.hpp>

#include "support/declared.hpp"
#include "support/host_pipeline.hpp"

#include <weft/kernels/detail/scan_rules.hpp>
#include <weft/kernels/scan_cuda.hpp>

namespace weft::workloads::detail {

template <kernels::Scannable T>
Launch launch_scan(cuda::Device& gpu, std::span<const T> input, std::span<T> output, kernels::ScanKind kind,
                   const LaunchOptions& options, std::source_location where) {
  kernels::check_scan_spans<T>(input, output);
  auto enqueue = [input, output, kind,
                  scratch =
                      gpu.device_buffer<std::byte>(kernels::scan_scratch_bytes<T>(input.size()))](cudaStream_t stream) {
    kernels::prepare_scan_scratch(scratch.span(), stream);
    kernels::scan(input, output, kind, scratch.span(), stream);
  };
  return gpu.launch(std::move(enqueue), declared(options, "scan", {input}, {output}), where);
}

template <kernels::Scannable T>
Launch launch_scan(TaskSystem& tasks, cuda::Device& gpu, std::span<const T> input, std::span<T> output,
                   kernels::ScanKind kind, const LaunchOptions& options, std::source_location where) {
  kernels::check_scan_spans<T>(input, output);
  constexpr std::size_t task_bytes = std::size_t{256} << 10;
  return as_one(tasks, options, {input}, {output}, where, [&](LaunchOptions own) {
    const HostPipeline pipeline(gpu, input.size_bytes(), 1, task_bytes);
    // Each chunk's kernel leaves the carry on the device, for the next to count on from.
    struct State {
      cuda::DeviceBuffer<std::byte> scratch;
      cuda::DeviceBuffer<kernels::ScanSum<T>> carry;
    };
    const auto state = std::make_shared<State>(
        State{gpu.device_buffer<std::byte>(kernels::scan_scratch_bytes<float>(pipeline.chunk_bytes() / sizeof(float))),
              gpu.device_buffer<kernels::ScanSum<T>>(1)});
    const std::vector<Region> regions{state->scratch.span(), state->carry.span()};
    const auto clear = [state](cudaStream_t stream) {
      kernels::prepare_scan_scratch(state->scratch.span(), stream);
      cudaMemsetAsync(state->carry.data(), 0, sizeof(kernels::ScanSum<T>), stream);
    };
    const auto scan = [state, kind](const HostPipeline::Chunk& chunk, cudaStream_t stream) {
      const std::span values = values_in<T>(chunk.last);
      kernels::scan(values, values, kind, state->scratch.span(), stream, state->carry.data());
    };

    const std::string name = own.name.empty() ? "scan" : own.name;
    own.after = {tasks.launch(
        0, [](std::size_t) {}, {.name = name + " start", .after = own.after, .priority = own.priority}, where)};
    const Launch cleared = gpu.launch(
        clear, {.name = name + " clear", .after = own.after, .priority = Priority::high, .writes = regions}, where);
    return pipeline.launch(tasks, gpu,
                           {"scan", {std::as_bytes(input)}, std::as_writable_bytes(output), scan, cleared, regions},
                           own, where);
  });
}

#define WEFT_INSTANTIATE(T)                                                                                    \
  template Launch launch_scan(cuda::Device&, std::span<const T>, std::span<T>, kernels::ScanKind,              \
                              const LaunchOptions&, std::source_location);                                     \
  template Launch launch_scan(TaskSystem&, cuda::Device&, std::span<const T>, std::span<T>, kernels::ScanKind, \
                              const LaunchOptions&, std::source_location)
WEFT_INSTANTIATE(std::uint32_t);
WEFT_INSTANTIATE(std::uint64_t);
WEFT_INSTANTIATE(float);
WEFT_INSTANTIATE(double);
#undef WEFT_INSTANTIATE

}  // namespace weft::workloads::detail
