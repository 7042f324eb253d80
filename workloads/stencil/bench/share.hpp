#pragma once

// One rank's share of a grid, and the graph of its steps, which is the same on both devices.

#include "stencil/steps.hpp"
#include "support/ranks.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>

namespace weft::workloads::stencil_workload {

/// A run of planes. The rank keeps them between the halos, which are copies of its neighbours' nearest planes.
struct Share {
  /// The last ranks get none if there are more ranks than planes, and all if the grid is empty.
  Share(Sides grid, int rank, int ranks, std::size_t deepest_halo = 1) : sides(grid) {
    const std::size_t holders = plane_cells() == 0 ? 0 : std::min<std::size_t>(ranks, grid[0]);
    const auto place = static_cast<std::size_t>(rank);
    if (place < holders) {
      first_plane = grid[0] / holders * place + std::min(place, grid[0] % holders);
      planes = grid[0] / holders + (place < grid[0] % holders ? 1 : 0);
      halo = std::min(deepest_halo, grid[0] / holders);
      if (place > 0) neighbours[0] = rank - 1;
      if (place + 1 < holders) neighbours[1] = rank + 1;
    }
    sides[0] = own_end() + on_side(1, halo);
  }

  [[nodiscard]] std::size_t plane_cells() const { return sides[1] * sides[2]; }
  [[nodiscard]] std::size_t on_side(std::size_t side, std::size_t count) const { return neighbours[side] ? count : 0; }
  /// Where its own planes lie among those that it keeps.
  [[nodiscard]] std::size_t own_begin() const { return on_side(0, halo); }
  [[nodiscard]] std::size_t own_end() const { return own_begin() + planes; }

  Sides sides;  ///< Of what it keeps.
  std::size_t first_plane = 0;
  std::size_t planes = 0;
  std::size_t halo = 1;                            ///< Its planes, and so the steps that one exchange is good for.
  std::array<std::optional<int>, 2> neighbours{};  ///< Before it, and after it.
};

inline constexpr int halo_tag = 1;

/// Launches `count` steps as one flow. They start from `grids[0]`, and the two are swapped so that it has the result.
/// `device` has `steps_per_pass`, `launch(slab, options)`, and `send` and `receive` with `(planes, side, options)`.
///
/// The planes next to the halos are launches of their own, and urgent. So they are on their way to the neighbours while
/// the interior is computed, in up to `slabs` parts.
template <class T, class Device>
Launch launch_share(TaskSystem& tasks, const Share& share, std::array<std::span<T>, 2>& grids, std::size_t count,
                    std::size_t slabs, Device& device) {
  const auto planes = [&](std::span<T> grid, std::size_t begin, std::size_t end) {
    return grid.subspan(begin * share.plane_cells(), (end - begin) * share.plane_cells());
  };
  const std::size_t inner_begin = share.own_begin() + share.on_side(0, share.halo);
  const std::size_t inner_end = std::max(inner_begin, share.own_end() - share.on_side(1, share.halo));
  const std::size_t inner = inner_end - inner_begin;
  slabs = std::clamp<std::size_t>(inner / fewest_planes(device.steps_per_pass), 1, slabs);

  std::array<Launch, 2> sent;
  const auto exchange = [&](std::size_t depth, const std::string& name) {
    for (const std::size_t side : {0, 1}) {
      if (!share.neighbours[side]) continue;
      const std::size_t edge = side == 0 ? share.own_begin() : share.own_end() - depth;
      const std::size_t halo = side == 0 ? edge - depth : edge + depth;
      // The neighbour makes this halo from our last message, so after a failure nothing waits for it in vain.
      device.receive(planes(grids[0], halo, halo + depth), side, {.name = name + " halo", .after = {sent[side]}});
      sent[side] = device.send(planes(grids[0], edge, edge + depth), side, {.name = name + " edge"});
    }
  };
  // It also computes `rim` planes of each halo, for the passes before the next exchange.
  const auto launch_pass = [&](std::size_t steps, std::size_t rim, const std::string& name) {
    const auto compute = [&](std::size_t begin, std::size_t end, const std::string& part, Priority priority) {
      if (begin == end) return;
      const auto [all, rows, columns] = share.sides;
      device.launch(kernels::StencilPass<T>{{grids[0].data(), grids[1].data(), all, rows, columns, begin, end}, steps},
                    {.name = name + part,
                     .priority = priority,
                     .reads = {planes(grids[0], begin - std::min(begin, steps), std::min(all, end + steps))},
                     .writes = {planes(grids[1], begin, end)}});
    };
    compute(share.own_begin() - share.on_side(0, rim), inner_begin, " first planes", Priority::high);
    compute(inner_end, share.own_end() + share.on_side(1, rim), " last planes", Priority::high);
    for (std::size_t i = 0; i < slabs; ++i) {
      compute(inner_begin + inner * i / slabs, inner_begin + inner * (i + 1) / slabs, " slab " + std::to_string(i),
              Priority::normal);
    }
    std::swap(grids[0], grids[1]);
  };
  const auto build = [&] {
    for (std::size_t step = 0, next_exchange = 0; step < count;) {
      const std::string name = "stencil step " + std::to_string(step);
      if (step == next_exchange) {
        next_exchange = std::min(step + share.halo, count);
        exchange(next_exchange - step, name);
      }
      const std::size_t steps = std::min(device.steps_per_pass, next_exchange - step);
      step += steps;
      launch_pass(steps, next_exchange - step, name);
    }
  };
  return tasks.flow(build, {.name = "stencil"});
}

}  // namespace weft::workloads::stencil_workload
