#include <weft/kernels/detail/scan_rules.hpp>
#include <weft/kernels/scan_cuda.hpp>

#include "scan/tile_scan.cuh"

namespace weft::kernels {

template <Scannable T>
std::size_t scan_scratch_bytes(std::size_t count) noexcept {
  return TileShape::scratch_bytes(count * sizeof(T));
}

void prepare_scan_scratch(std::span<std::byte> scratch, cudaStream_t stream) {
  cudaMemsetAsync(scratch.data(), 0, scratch.size(), stream);
}

template <Scannable T>
void scan(std::span<const std::type_identity_t<T>> input, std::span<T> output, ScanKind kind,
          std::span<std::byte> scratch, cudaStream_t stream, ScanSum<T>* carry) {
  check_scan_spans<T>(input, output);
  if (input.empty()) return;
  const TileChain chain = TileShape::chain(scratch, input.size_bytes());
  const int lead = TileShape::lead(output.data());
  const auto tiles = static_cast<unsigned>(TileShape::covering((lead + input.size()) * sizeof(T)));
  scan_tiles<<<tiles, TileShape::threads, TileShape::bytes, stream>>>(input.data(), output.data(), std::ssize(input),
                                                                      lead, kind, carry, chain);
}

#define WEFT_INSTANTIATE(T)                                         \
  template std::size_t scan_scratch_bytes<T>(std::size_t) noexcept; \
  template void scan(std::span<const T>, std::span<T>, ScanKind, std::span<std::byte>, cudaStream_t, ScanSum<T>*)
WEFT_INSTANTIATE(std::uint32_t);
WEFT_INSTANTIATE(std::uint64_t);
WEFT_INSTANTIATE(float);
WEFT_INSTANTIATE(double);

}  // namespace weft::kernels
