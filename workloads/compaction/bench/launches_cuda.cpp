#include "compaction/bench/launches.hpp"

#include <weft/cuda.hpp>
#include <weft/kernels/detail/textbook_cuda.hpp>
#include <weft/kernels/scan_cuda.hpp>

namespace weft::workloads::compaction {

Launch launch_steps(cuda::Device& gpu, const kernels::Selection& selection, std::span<std::uint64_t> places,
                    std::size_t* count, std::span<std::byte> scratch, unsigned block_size, const Launch& after) {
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

}  // namespace weft::workloads::compaction
