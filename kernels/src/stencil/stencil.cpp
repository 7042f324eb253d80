#include <weft/kernels/stencil.hpp>

#include "cache_line.hpp"
#include "stencil/cell.hpp"
#include "vector_dispatch.hpp"

#include <weft/kernels/detail/rounding.hpp>
#include <weft/kernels/detail/stencil_pass.hpp>

#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace weft::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// The processor's own prefetcher stops at the end of a page.
template <class T>
constexpr std::size_t prefetch_distance = 2048 / sizeof(T);

/// Takes whole rows as one run of cells, so that stores stay aligned whatever a row's length. The first and last cells
/// of each row are computed like the others, and put right before they are stored.
template <class T>
void run_of_rows(ThreePlanes<T> planes, T* to, std::size_t cells, std::size_t columns, bool streams) {
  const T* const from = planes.middle;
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
      to[i] = i == border ? from[i] : planes.value_at(i, columns);
      if (i == border) pass_border();
    }
  };

  const std::size_t head = std::min(cells, elements_to_line(to));
  const std::size_t tail = cells - (cells - head) % (line_bytes / sizeof(T));
  one_by_one(0, head);
  for (std::size_t i = head; i < tail; i += hn::Lanes(d)) {
    const T* const cell = from + i;
    __builtin_prefetch(planes.back + i + prefetch_distance<T>);
    auto result = hn::Set(d, stencil_weight<T>) *
                  (hn::LoadU(d, cell - 1) + hn::LoadU(d, cell + 1) + hn::LoadU(d, cell - columns) +
                   hn::LoadU(d, cell + columns) + hn::LoadU(d, planes.front + i) + hn::LoadU(d, planes.back + i));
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

/// Copies the border rows among these of one plane, and calls `inner(from, to, cells)` on the run of rows between them.
/// `source(plane)` and `to` point to `first_row`.
template <class T, class Source, class Inner>
void step_plane(const StencilSlab<T>& grid, std::size_t plane, std::size_t first_row, std::size_t end_row,
                const Source& source, T* to, const Inner& inner) {
  const auto at = [&](std::size_t row) { return (row - first_row) * grid.columns; };
  const auto copy = [&](std::size_t begin, std::size_t end) {
    std::copy(source(plane) + at(begin), source(plane) + at(end), to + at(begin));
  };
  if (!is_interior(plane, grid.planes) || grid.rows < 3 || grid.columns < 3) return copy(first_row, end_row);
  const std::size_t begin = std::max<std::size_t>(first_row, 1);
  const std::size_t end = std::min(end_row, grid.rows - 1);
  copy(first_row, begin);
  inner(ThreePlanes<T>{source(plane - 1) + at(begin), source(plane) + at(begin), source(plane + 1) + at(begin)},
        to + at(begin), at(end) - at(begin));
  copy(end, end_row);
}

template <class T, class Inner>
void step_slab(const StencilSlab<T>& slab, std::size_t first_row, std::size_t end_row, const Inner& inner) {
  if (first_row == end_row) return;
  const auto at = [&](std::size_t plane) { return (plane * slab.rows + first_row) * slab.columns; };
  const auto source = [&](std::size_t plane) { return slab.input + at(plane); };
  for (std::size_t plane = slab.first_plane; plane < slab.end_plane; ++plane) {
    step_plane(slab, plane, first_row, end_row, source, slab.output + at(plane), inner);
  }
}

template <class T>
auto with_vectors(InstructionSet set, std::size_t columns, bool streams) {
  return [=](ThreePlanes<T> from, T* to, std::size_t cells) {
    WEFT_VERSION_FOR(set, run_of_rows<T>)(from, to, cells, columns, streams);
  };
}

}  // namespace

template <class T>
void stencil_plain(const StencilSlab<T>& slab, std::size_t first_row, std::size_t end_row) noexcept {
  const std::size_t columns = slab.columns;
  const std::size_t plane = slab.rows * columns;
  const auto rows = [=](const T* __restrict from, T* __restrict to, std::size_t cells) {
    for (std::size_t row = 0; row < cells; row += columns) {
      to[row] = from[row];
      for (std::size_t i = row + 1; i < row + columns - 1; ++i) to[i] = stencil_value_at(from + i, columns, plane);
      to[row + columns - 1] = from[row + columns - 1];
    }
  };
  step_slab(slab, first_row, end_row,
            [=](ThreePlanes<T> from, T* to, std::size_t cells) { rows(from.middle, to, cells); });
}

template <class T>
void stencil_vector(const StencilSlab<T>& slab, std::size_t first_row, std::size_t end_row, Stores stores,
                    InstructionSet set) noexcept {
  const bool streams = stores == Stores::streaming;
  step_slab(slab, first_row, end_row, with_vectors<T>(set, slab.columns, streams));
  if (streams) hwy::FlushStream();
}

template <class T>
void stencil_pass(const StencilPass<T>& pass, std::size_t first_row, std::size_t end_row, std::vector<T>& rings,
                  Stores stores, InstructionSet set) {
  if (pass.steps == 1) return stencil_vector(pass, first_row, end_row, stores, set);
  if (first_row == end_row) return;
  constexpr std::size_t line_cells = line_bytes / sizeof(T);
  const auto before = [](std::size_t index, std::size_t rim) { return index - std::min(index, rim); };
  const std::size_t top = before(first_row, pass.steps - 1);
  const std::size_t slot_cells = rounded_up((end_row + pass.steps - 1 - top) * pass.columns, line_cells);
  rings.resize(std::max(rings.size(), 3 * (pass.steps - 1) * slot_cells + line_cells));
  T* const slots = rings.data() + elements_to_line(rings.data());

  // Each step follows one plane behind the step before.
  for (std::size_t lead = before(pass.first_plane, pass.steps - 1); lead < pass.end_plane + pass.steps - 1; ++lead) {
    for (std::size_t step = 0; step < pass.steps && step <= lead; ++step) {
      const std::size_t plane = lead - step;
      const std::size_t rim = pass.steps - 1 - step;
      if (plane + rim < pass.first_plane || plane >= pass.planes) continue;
      const std::size_t row = before(first_row, rim);
      const auto in_grid = [&](auto* grid, std::size_t of) { return grid + (of * pass.rows + row) * pass.columns; };
      const auto in_ring = [&](std::size_t ring, std::size_t of) {
        return slots + (3 * ring + of % 3) * slot_cells + (row - top) * pass.columns;
      };
      const auto source = [&](std::size_t of) { return step == 0 ? in_grid(pass.input, of) : in_ring(step - 1, of); };
      step_plane(pass, plane, row, std::min(end_row + rim, pass.rows), source,
                 rim == 0 ? in_grid(pass.output, plane) : in_ring(step, plane),
                 with_vectors<T>(set, pass.columns, rim == 0 && stores == Stores::streaming));
    }
  }
  if (stores == Stores::streaming) hwy::FlushStream();
}

template void stencil_plain(const StencilSlab<float>&, std::size_t, std::size_t) noexcept;
template void stencil_plain(const StencilSlab<double>&, std::size_t, std::size_t) noexcept;
template void stencil_vector(const StencilSlab<float>&, std::size_t, std::size_t, Stores, InstructionSet) noexcept;
template void stencil_vector(const StencilSlab<double>&, std::size_t, std::size_t, Stores, InstructionSet) noexcept;
template void stencil_pass(const StencilPass<float>&, std::size_t, std::size_t, std::vector<float>&, Stores,
                           InstructionSet);
template void stencil_pass(const StencilPass<double>&, std::size_t, std::size_t, std::vector<double>&, Stores,
                           InstructionSet);

}  // namespace weft::kernels
#endif
