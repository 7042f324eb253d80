#include <weft/kernels/compact_cuda.hpp>

#include "compaction/picker.hpp"
#include "compaction/tile_select.cuh"
#include "cuda/thread_per_item.cuh"

#include <weft/kernels/detail/textbook_cuda.hpp>

namespace weft::kernels {
namespace {

__global__ void count_nothing(std::size_t* count) { *count = 0; }

template <class Pick>
__global__ void flag(Pick picker, std::uint64_t* places) {
  const std::size_t i = own_item();
  if (i < picker.candidates) places[i] = picker.picks(i) ? 1 : 0;
}

template <class Pick>
__global__ void scatter(Pick picker, const std::uint64_t* places, std::size_t* count) {
  const std::size_t i = own_item();
  if (i < picker.candidates && picker.picks(i)) picker.output[places[i] - 1] = picker.result(i);
  if (i == picker.candidates - 1) *count = places[i];
}

}  // namespace

std::size_t select_scratch_bytes(std::size_t input_bytes) noexcept { return TileShape::scratch_bytes(input_bytes); }

void select(const Selection& selection, std::size_t* count, std::span<std::byte> scratch, cudaStream_t stream) {
  if (selection.candidates() == 0) return count_nothing<<<1, 1, 0, stream>>>(count);
  const TileChain chain = TileShape::chain(scratch, selection.input().size());
  with_picker(selection, [&](auto picker) {
    const int lead = TileShape::lead(picker.input);
    const auto tiles = static_cast<unsigned>(TileShape::covering((lead + picker.candidates) * selection.input_width()));
    select_tiles<<<tiles, TileShape::threads, TileShape::bytes, stream>>>(picker, lead, count, chain);
  });
}

void flag_selected(const Selection& selection, std::span<std::uint64_t> places, cudaStream_t stream,
                   unsigned block_size) {
  const unsigned blocks = blocks_for(selection.candidates(), block_size);
  if (blocks == 0) return;
  with_picker(selection, [&](auto picker) { flag<<<blocks, block_size, 0, stream>>>(picker, places.data()); });
}

void scatter_selected(const Selection& selection, std::span<const std::uint64_t> places, std::size_t* count,
                      cudaStream_t stream, unsigned block_size) {
  const unsigned blocks = blocks_for(selection.candidates(), block_size);
  if (blocks == 0) return count_nothing<<<1, 1, 0, stream>>>(count);
  with_picker(selection,
              [&](auto picker) { scatter<<<blocks, block_size, 0, stream>>>(picker, places.data(), count); });
}

}  // namespace weft::kernels
