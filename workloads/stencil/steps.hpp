#pragma once

// The graph of a stencil's steps, which is the same on both devices.

#include "support/declared.hpp"

#include <weft/kernels/detail/overlap.hpp>
#include <weft/kernels/detail/rounding.hpp>
#include <weft/kernels/detail/stencil_pass.hpp>

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace weft::workloads::stencil_workload {

/// Planes, rows and columns.
using Sides = std::array<std::size_t, 3>;

/// A pass computes a rim twice, which should be little beside the planes between two rims.
[[nodiscard]] inline std::size_t fewest_planes(std::size_t steps_per_pass) { return 8 * steps_per_pass - 7; }

/// A run of steps, on the host or on a device.
template <class T>
struct Steps {
  /// Throws `std::invalid_argument` unless the grids are apart and have these sides.
  Steps(std::span<const T> from, std::span<T> to, Sides grid_sides, std::size_t steps)
      : input(from), output(to), sides(grid_sides), count(steps) {
    std::size_t cells = 1;
    bool overflows = false;
    for (const std::size_t side : sides) overflows |= __builtin_mul_overflow(cells, side, &cells);
    if (overflows || input.size() != cells || output.size() != cells) {
      throw std::invalid_argument("stencil: the input has " + std::to_string(input.size()) + " cells and the output " +
                                  std::to_string(output.size()) + ", but the sides are " + std::to_string(sides[0]) +
                                  " x " + std::to_string(sides[1]) + " x " + std::to_string(sides[2]));
    }
    if (kernels::share_memory(input, output)) throw std::invalid_argument("stencil: the output overlaps the input");
    if (count == 0 || cells == 0) {  // A copy, which is a step on a grid that is all border.
      sides = {1, 1, cells};
      count = 1;
    }
  }

  [[nodiscard]] std::size_t passes() const { return kernels::divided_up(count, per_pass); }
  [[nodiscard]] std::size_t spare_cells() const { return passes() > 1 ? input.size() : 0; }

  /// Passes write the output and the spare grid in turn, ending with the output.
  [[nodiscard]] std::span<T> target(std::size_t pass) const {
    return (passes() - pass) % 2 == 1 ? output : std::span(spare.get(), output.size());
  }
  [[nodiscard]] std::span<const T> source(std::size_t pass) const { return pass == 0 ? input : target(pass - 1); }
  [[nodiscard]] kernels::StencilPass<T> whole(std::size_t pass) const {
    return {{source(pass).data(), target(pass).data(), sides[0], sides[1], sides[2]},
            std::min(per_pass, count - pass * per_pass)};
  }

  /// A single pass has nothing to overlap with, and is one slab.
  [[nodiscard]] std::size_t slabs(std::size_t least_cells, std::size_t most) const {
    if (passes() == 1) return 1;
    return std::clamp<std::size_t>(std::min(input.size() / least_cells, sides[0] / fewest_planes(per_pass)), 1, most);
  }

  std::span<const T> input;
  std::span<T> output;
  Sides sides;
  std::size_t count;
  std::size_t per_pass = 1;
  std::shared_ptr<T> spare;  ///< `spare_cells()` of them. Every launch keeps it.
};

/// Makes a launch of each slab in each pass, with `launch_slab(slab, options)`, and returns one that ends after all,
/// which may come from `join(options)`.
///
/// A slab waits only for itself and its two neighbours in the pass before. They wrote what it reads, and they alone
/// read what it overwrites.
template <class T, class LaunchSlab, class Join>
Launch launch_slabs(const Steps<T>& steps, std::size_t slabs, const LaunchOptions& options,
                    const LaunchSlab& launch_slab, const Join& join) {
  const std::string name = options.name.empty() ? "stencil" : options.name;
  const std::size_t planes = steps.sides[0];
  // The spare grid is not declared: an unrelated call may get its address next, and would seem to lack an edge.
  const auto part = [&](std::span<const T> grid, std::size_t begin, std::size_t end) -> std::vector<Region> {
    if (grid.data() == steps.spare.get()) return {};
    const std::size_t cells = steps.sides[1] * steps.sides[2];
    return {grid.subspan(begin * cells, (end - begin) * cells)};
  };
  std::vector<Launch> before(slabs);
  std::vector<Launch> now(slabs);
  for (std::size_t pass = 0; pass < steps.passes(); ++pass, before.swap(now)) {
    for (std::size_t i = 0; i < slabs; ++i) {
      kernels::StencilPass<T> slab = steps.whole(pass);
      const std::size_t begin = slab.first_plane = planes * i / slabs;
      const std::size_t end = slab.end_plane = planes * (i + 1) / slabs;
      LaunchOptions own{
          .name = name, .after = pass == 0 ? options.after : Dependencies{before[i]}, .priority = options.priority};
      if (pass > 0 && i > 0) own.after.push_back(before[i - 1]);
      if (pass > 0 && i + 1 < slabs) own.after.push_back(before[i + 1]);
      if (steps.passes() > 1)
        own.name += " step " + std::to_string(pass * steps.per_pass) + " slab " + std::to_string(i);
      own.reads = part(steps.source(pass), begin - std::min(begin, slab.steps), std::min(planes, end + slab.steps));
      own.writes = part(steps.target(pass), begin, end);
      if (slabs == 1 && pass + 1 == steps.passes()) own = with_declarations_of(options, std::move(own));
      now[i] = launch_slab(slab, own);
    }
  }
  if (slabs == 1) return before.front();
  return join(with_declarations_of(options, {.name = name, .after = std::move(before), .priority = options.priority}));
}

}  // namespace weft::workloads::stencil_workload
