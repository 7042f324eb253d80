#include <weft/kernels/scan_cuda.hpp>

#include "scan/sizes.hpp"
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
          std::span<std::byte> scratch, cudaStream_t stream) {
  require_equal_scan_sizes(input.size(), output.size());
  if (input.empty()) return;
  if (!TileChain::fits(scratch, tiles_at_any_alignment(input.size_bytes()))) {
    throw std::invalid_argument("a scan of " + std::to_string(input.size()) + " elements needs " +
                                std::to_string(scan_scratch_bytes<T>(input.size())) +
                                " bytes of scratch, aligned to 16");
  }
  enqueue_tile_scan<ScanShape>(input.data(), output.data(), input.size(), kind, TileChain(scratch), stream);
}

template std::size_t scan_scratch_bytes<std::uint32_t>(std::size_t) noexcept;
template std::size_t scan_scratch_bytes<std::uint64_t>(std::size_t) noexcept;
template std::size_t scan_scratch_bytes<float>(std::size_t) noexcept;
template void scan(std::span<const std::uint32_t>, std::span<std::uint32_t>, ScanKind, std::span<std::byte>,
                   cudaStream_t);
template void scan(std::span<const std::uint64_t>, std::span<std::uint64_t>, ScanKind, std::span<std::byte>,
                   cudaStream_t);
template void scan(std::span<const float>, std::span<float>, ScanKind, std::span<std::byte>, cudaStream_t);

}  // namespace weft::kernels
