#include <weft/workloads/compact_cuda.hpp>

#include "compaction/name.hpp"
#include "support/declared.hpp"

#include <weft/kernels/compact_cuda.hpp>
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

}  // namespace weft::workloads
