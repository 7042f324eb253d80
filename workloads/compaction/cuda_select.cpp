#include <weft/workloads/compact_cuda.hpp>

#include "compaction/launches.hpp"
#include "support/declared.hpp"

#include <weft/kernels/compact_cuda.hpp>
#include <weft/kernels/detail/textbook_cuda.hpp>
#include <weft/kernels/scan_cuda.hpp>

#include <stdexcept>

namespace weft::workloads {

Launch detail::launch_selection(cuda::Device& gpu, const kernels::Selection& selection, std::size_t* count,
                                const LaunchOptions& options, std::source_location where) {
  const std::string name = compaction::name_of(selection);
  if (count == nullptr) throw std::invalid_argument(name + " needs a place for its count");
  const std::size_t scratch_bytes = kernels::select_scratch_bytes(selection.input().size());
  auto enqueue = [selection, count, scratch = gpu.device_buffer<std::byte>(scratch_bytes)](cudaStream_t stream) {
    kernels::prepare_scan_scratch(scratch.span(), stream);
    kernels::select(selection, count, scratch.span(), stream);
  };
  return gpu.launch(std::move(enqueue),
                    declared(options, name, {selection.input()}, {selection.output(), std::span(count, 1)}), where);
}

Launch compaction::launch_steps(cuda::Device& gpu, const kernels::Selection& selection, std::span<std::uint64_t> places,
                                std::size_t* count, std::span<std::byte> scratch, unsigned block_size,
                                const Launch& after) {
  const auto flag = [=](cudaStream_t stream) { kernels::flag_selected(selection, places, stream, block_size); };
  const auto scan = [=](cudaStream_t stream) {
    kernels::scan(places, places, kernels::ScanKind::inclusive, scratch, stream);
  };
  const auto scatter = [=](cudaStream_t stream) {
    kernels::scatter_selected(selection, places, count, stream, block_size);
  };

  const std::string name = name_of(selection);
  const Launch flagged =
      gpu.launch(flag, {.name = name + " flag", .after = {after}, .reads = {selection.input()}, .writes = {places}});
  const Launch scanned = gpu.launch(scan, {.name = name + " scan", .after = {flagged}, .writes = {places, scratch}});
  return gpu.launch(scatter, {.name = name + " scatter",
                              .after = {scanned},
                              .reads = {selection.input(), places},
                              .writes = {selection.output(), std::span(count, 1)}});
}

}  // namespace weft::workloads
