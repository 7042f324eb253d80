#include <weft/kernels/scan_cuda.hpp>

#include "scan/tile_scan.cuh"

#include <stdexcept>
#include <string>

namespace weft::kernels {
namespace {

static_assert(tile_bytes<ScanShape> < 48 * 1024, "a larger tile needs cudaFuncAttributeMaxDynamicSharedMemorySize");

constexpr std::size_t tiles_at_any_alignment(std::size_t bytes) { return tile_count<ScanShape>(bytes, tile_alignment); }

}  // namespace

template <Scannable T>
std::size_t scan_scratch_bytes(std::size_t count) noexcept {
  return TileChain::scratch_bytes(tiles_at_any_alignment(count * sizeof(T)));
}

void prepare_scan_scratch(std::span<std::byte> scratch, cudaStream_t stream) {
  cudaMemsetAsync(scratch.data(), 0, scratch.size(), stream);
}

template <Scannable T>
void scan(std::span<const std::type_identity_t<T>> input, std::span<T> output, ScanKind kind,
          std::span<std::byte> scratch, cudaStream_t stream, ScanSum<T>* carry) {
  check_scan_spans<T>(input, output);
  if (input.empty()) return;
  if (!TileChain::fits(scratch, tiles_at_any_alignment(input.size_bytes()))) {
    throw std::invalid_argument("a scan of " + std::to_string(input.size()) + " elements needs " +
                                std::to_string(scan_scratch_bytes<T>(input.size())) +
                                " bytes of scratch, aligned to 16");
  }
  enqueue_tile_scan<ScanShape>(input.data(), output.data(), input.size(), kind, carry, TileChain(scratch), stream);
}

#define WEFT_INSTANTIATE(T)                                         \
  template std::size_t scan_scratch_bytes<T>(std::size_t) noexcept; \
  template void scan(std::span<const T>, std::span<T>, ScanKind, std::span<std::byte>, cudaStream_t, ScanSum<T>*)
WEFT_INSTANTIATE(std::uint32_t);
WEFT_INSTANTIATE(std::uint64_t);
WEFT_INSTANTIATE(float);
WEFT_INSTANTIATE(double);

}  // namespace weft::kernels
