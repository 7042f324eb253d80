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
  Share(Sides grid, int rank, int ranks) : sides(grid) {
    const std::size_t holders = plane_cells() == 0 ? 0 : std::min<std::size_t>(ranks, grid[0]);
    const auto place = static_cast<std::size_t>(rank);
    if (place < holders) {
      first_plane = grid[0] / holders * place + std::min(place, grid[0] % holders);
      planes = grid[0] / holders + (place < grid[0] % holders ? 1 : 0);
      if (place > 0) neighbours[0] = rank - 1;
      if (place + 1 < holders) neighbours[1] = rank + 1;
    }
    sides[0] = own_end() + (neighbours[1] ? 1 : 0);
  }

  [[nodiscard]] std::size_t plane_cells() const { return sides[1] * sides[2]; }
  /// Where its own planes lie among those that it keeps.
  [[nodiscard]] std::size_t own_begin() const { return neighbours[0] ? 1 : 0; }
  [[nodiscard]] std::size_t own_end() const { return own_begin() + planes; }

  Sides sides;  ///< Of what it keeps.
  std::size_t first_plane = 0;
  std::size_t planes = 0;
  std::array<std::optional<int>, 2> neighbours{};  ///< Before it, and after it.
};

inline constexpr int halo_tag = 1;

/// Launches `count` steps as one flow. They read `grids[0]` first and leave the result in `grids[count % 2]`.
/// `device` has `launch(slab, options)`, and `send` and `receive` with `(plane, side, options)`.
///
/// The planes next to the halos are launches of their own, and urgent. So they are on their way to the neighbours while
/// the interior is computed, in up to `slabs` parts.
template <class T, class Device>
Launch launch_share(TaskSystem& tasks, const Share& share, std::array<std::span<T>, 2> grids, std::size_t count,
                    std::size_t slabs, Device& device) {
  const auto planes = [&](std::span<T> grid, std::size_t begin, std::size_t end) {
    return grid.subspan(begin * share.plane_cells(), (end - begin) * share.plane_cells());
  };
  const std::size_t inner_begin = share.own_begin() + (share.neighbours[0] ? 1 : 0);
  const std::size_t inner_end = std::max(inner_begin, share.own_end() - (share.neighbours[1] ? 1 : 0));
  slabs = std::min(slabs, inner_end - inner_begin);

  std::array<Launch, 2> sent;
  const auto launch_step = [&](std::size_t step) {
    const std::span<T> source = grids[step % 2];
    const std::span<T> target = grids[1 - step % 2];
    const std::string name = "stencil step " + std::to_string(step);
    const auto compute = [&](std::size_t begin, std::size_t end, const std::string& part, Priority priority) {
      if (begin == end) return;
      device.launch({source.data(), target.data(), share.sides[0], share.sides[1], share.sides[2], begin, end},
                    {.name = name + part,
                     .priority = priority,
                     .reads = {planes(source, std::max<std::size_t>(begin, 1) - 1, std::min(share.sides[0], end + 1))},
                     .writes = {planes(target, begin, end)}});
    };
    for (const std::size_t side : {0, 1}) {
      if (!share.neighbours[side]) continue;
      const std::size_t edge = side == 0 ? share.own_begin() : share.own_end() - 1;
      const std::size_t halo = side == 0 ? edge - 1 : edge + 1;
      // The neighbour makes this halo from our last message, so after a failure nothing waits for it in vain.
      device.receive(planes(source, halo, halo + 1), side, {.name = name + " halo", .after = {sent[side]}});
      sent[side] = device.send(planes(source, edge, edge + 1), side, {.name = name + " edge"});
    }
    compute(share.own_begin(), inner_begin, " first plane", Priority::high);
    compute(inner_end, share.own_end(), " last plane", Priority::high);
    for (std::size_t i = 0, inner = inner_end - inner_begin; i < slabs; ++i) {
      compute(inner_begin + inner * i / slabs, inner_begin + inner * (i + 1) / slabs, " slab " + std::to_string(i),
              Priority::normal);
    }
  };
  const auto build = [&] {
    for (std::size_t step = 0; step < count; ++step) launch_step(step);
  };
  return tasks.flow(build, {.name = "stencil"});
}

}  // namespace weft::workloads::stencil_workload
