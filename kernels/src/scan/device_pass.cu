#include <weft/kernels/scan_cuda.hpp>

#include "cuda/thread_per_item.cuh"
#include "scan/pass_item.hpp"

#include <weft/kernels/detail/textbook_cuda.hpp>

namespace weft::kernels {
namespace {

template <ScanStep Step, class T>
__global__ void scan_pass(const T* from, T* to, unsigned level, std::size_t items) {
  const std::size_t item = own_item();
  if (item < items) do_pass_item<Step>(from, to, level, item);
}

}  // namespace

template <Scannable T>
void run_scan_pass(const ScanPass<T>& pass, cudaStream_t stream, unsigned block_size) {
  const std::size_t items = pass.items();
  if (items == 0) return;
  const unsigned blocks = blocks_for(items, block_size);
  with_constant(pass.step, [&](auto step) {
    scan_pass<decltype(step)::value>
        <<<blocks, block_size, 0, stream>>>(pass.from.data(), pass.to.data(), pass.level, items);
  });
}

template void run_scan_pass(const ScanPass<std::uint32_t>&, cudaStream_t, unsigned);
template void run_scan_pass(const ScanPass<std::uint64_t>&, cudaStream_t, unsigned);
template void run_scan_pass(const ScanPass<float>&, cudaStream_t, unsigned);
template void run_scan_pass(const ScanPass<double>&, cudaStream_t, unsigned);

}  // namespace weft::kernels
