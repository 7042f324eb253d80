#include <weft/workloads/scan_cuda.hpp>

#include "scan/host_pipeline.hpp"
#include "support/declared.hpp"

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
  const scan::ChunkScan scan_chunk = [](std::span<std::byte> chunk, kernels::ScanKind chunk_kind, std::byte* carry,
                                        std::span<std::byte> scratch, cudaStream_t stream) {
    const std::span values(reinterpret_cast<T*>(chunk.data()), chunk.size() / sizeof(T));
    kernels::scan(values, values, chunk_kind, scratch, stream, reinterpret_cast<kernels::ScanSum<T>*>(carry));
  };
  return as_one(tasks, options, {input}, {output}, where, [&](const LaunchOptions& own) {
    return scan::HostPipeline(tasks, gpu, {std::as_bytes(input), std::as_writable_bytes(output), kind, scan_chunk}, own,
                              where)
        .launch();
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
