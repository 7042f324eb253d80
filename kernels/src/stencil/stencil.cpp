#include <weft/kernels/stencil.hpp>

#include "stencil/cell.hpp"
#include "vector_dispatch.hpp"

#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace weft::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t line_bytes = 64;
/// The processor's own prefetcher stops at the end of a page.
template <class T>
constexpr std::size_t prefetch_distance = 2048 / sizeof(T);

/// Takes whole rows as one run of cells, so that stores stay aligned whatever a row's length. The first and last cells
/// of each row are computed like the others, and put right before they are stored.
template <class T>
void run_of_rows(const T* from, T* to, std::size_t cells, std::size_t columns, std::size_t plane, bool streams) {
  const hn::ScalableTag<T> d;
  const auto lane_numbers = hn::Iota(d, 0);
  std::size_t border = 0;  // The next cell at either end of a row.
  bool is_left = true;
  const auto pass_border = [&] {
    border += is_left ? columns - 1 : 1;
    is_left = !is_left;
  };
  const auto one_by_one = [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      to[i] = i == border ? from[i] : stencil_value_at(from + i, columns, plane);
      if (i == border) pass_border();
    }
  };

  const std::size_t head = std::min(cells, -reinterpret_cast<std::uintptr_t>(to) % line_bytes / sizeof(T));
  const std::size_t tail = cells - (cells - head) % (line_bytes / sizeof(T));
  one_by_one(0, head);
  for (std::size_t i = head; i < tail; i += hn::Lanes(d)) {
    const T* const cell = from + i;
    __builtin_prefetch(cell + plane + prefetch_distance<T>);
    auto result = hn::Set(d, stencil_weight<T>) *
                  (hn::LoadU(d, cell - 1) + hn::LoadU(d, cell + 1) + hn::LoadU(d, cell - columns) +
                   hn::LoadU(d, cell + columns) + hn::LoadU(d, cell - plane) + hn::LoadU(d, cell + plane));
    for (; border < i + hn::Lanes(d); pass_border()) {
      const auto lane = hn::Set(d, static_cast<T>(static_cast<int>(border - i)));
      result = hn::IfThenElse(lane_numbers == lane, hn::LoadU(d, cell), result);
    }
    streams ? hn::Stream(result, d, to + i) : hn::Store(result, d, to + i);
  }
  one_by_one(tail, cells);
}

}  // namespace
}  // namespace weft::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::kernels {
namespace {

/// Copies the border rows among those asked for, and calls `inner(from, to, cells)` on the run of rows between them.
template <class T, class Inner>
void for_inner_rows(const StencilSlab<T>& slab, std::size_t first_row, std::size_t end_row, const Inner& inner) {
  if (first_row == end_row) return;
  for (std::size_t plane = slab.first_plane; plane < slab.end_plane; ++plane) {
    const std::size_t start = plane * slab.rows * slab.columns;
    const auto copy = [&](std::size_t begin, std::size_t end) {
      const std::size_t at = start + begin * slab.columns;
      std::copy_n(slab.input + at, (end - begin) * slab.columns, slab.output + at);
    };
    if (!is_interior(plane, slab.planes) || slab.rows < 3 || slab.columns < 3) {
      copy(first_row, end_row);
      continue;
    }
    const std::size_t begin = std::max<std::size_t>(first_row, 1);
    const std::size_t end = std::min(end_row, slab.rows - 1);
    const std::size_t at = start + begin * slab.columns;
    copy(first_row, begin);
    inner(slab.input + at, slab.output + at, (end - begin) * slab.columns);
    copy(end, end_row);
  }
}

}  // namespace

template <class T>
void stencil_plain(const StencilSlab<T>& slab, std::size_t first_row, std::size_t end_row) noexcept {
  const std::size_t columns = slab.columns;
  const std::size_t plane = slab.rows * columns;
  for_inner_rows(slab, first_row, end_row, [=](const T* __restrict from, T* __restrict to, std::size_t cells) {
    for (std::size_t row = 0; row < cells; row += columns) {
      to[row] = from[row];
      for (std::size_t i = row + 1; i < row + columns - 1; ++i) to[i] = stencil_value_at(from + i, columns, plane);
      to[row + columns - 1] = from[row + columns - 1];
    }
  });
}

template <class T>
void stencil_vector(const StencilSlab<T>& slab, std::size_t first_row, std::size_t end_row, Stores stores,
                    InstructionSet set) noexcept {
  const bool streams = stores == Stores::streaming;
  for_inner_rows(slab, first_row, end_row, [&](const T* from, T* to, std::size_t cells) {
    WEFT_VERSION_FOR(set, run_of_rows<T>)(from, to, cells, slab.columns, slab.rows * slab.columns, streams);
  });
  if (streams) hwy::FlushStream();
}

template void stencil_plain(const StencilSlab<float>&, std::size_t, std::size_t) noexcept;
template void stencil_plain(const StencilSlab<double>&, std::size_t, std::size_t) noexcept;
template void stencil_vector(const StencilSlab<float>&, std::size_t, std::size_t, Stores, InstructionSet) noexcept;
template void stencil_vector(const StencilSlab<double>&, std::size_t, std::size_t, Stores, InstructionSet) noexcept;

}  // namespace weft::kernels
#endif
