#include <weft/kernels/scan_cuda.hpp>

#include "scan/pass_item.hpp"

namespace weft::kernels {
namespace {

constexpr unsigned pass_threads = 512;

template <ScanStep Step, class T>
__global__ void scan_pass(const T* from, T* to, unsigned level, std::size_t items) {
  const std::size_t item = std::size_t{blockIdx.x} * pass_threads + threadIdx.x;
  if (item < items) do_pass_item<Step>(from, to, level, item);
}

}  // namespace

template <Scannable T>
void run_scan_pass(const ScanPass<T>& pass, cudaStream_t stream) {
  const std::size_t items = pass.items();
  if (items == 0) return;
  const auto blocks = static_cast<unsigned>((items + pass_threads - 1) / pass_threads);
  with_constant(pass.step, [&](auto step) {
    scan_pass<decltype(step)::value>
        <<<blocks, pass_threads, 0, stream>>>(pass.from.data(), pass.to.data(), pass.level, items);
  });
}

template void run_scan_pass(const ScanPass<std::uint32_t>&, cudaStream_t);
template void run_scan_pass(const ScanPass<std::uint64_t>&, cudaStream_t);
template void run_scan_pass(const ScanPass<float>&, cudaStream_t);

}  // namespace weft::kernels
