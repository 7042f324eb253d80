#pragma once

// The pruned search's depth-first walk, for a CPU task and for a CUDA warp alike.
//
// A Team is the lanes that walk together: all take the same path, and share out a node's bounds and a leaf's points.
//   size, lane()                  how many they are, and which this is
//   narrow(bounds, level, r, i)   interval i cut down by every bound, the same in all lanes
//   offer(is_hit, number)         false in all lanes once any lane's hit was dropped
//   step()                        it has come to another node, or to more of a leaf's points

#include "search/tables.hpp"

#include <cmath>
#include <cstdint>

namespace weft::kernels::search {

/// The indices of variable `level` under which `range` may have hits. `r` holds the indices before it, and `base` is
/// the first point under those, which must be below `range.end`.
template <class Team>
WEFT_SEARCH_INLINE Range feasible_indices(const Tables& tables, unsigned level, const Point& r, std::uint64_t base,
                                          Range range) {
  const std::uint64_t count = tables.problem.axes[level].count;
  const std::uint64_t stride = tables.strides[level];
  const Interval real = Team::narrow(tables.bounds[level], level, r, {0, static_cast<double>(count - 1)});
  if (real.low > real.high) return {};

  // Above 2^53, `count - 1` may have been rounded down on its way to a double.
  const bool is_cut = real.high < static_cast<double>(count - 1);
  Range indices{static_cast<std::uint64_t>(real.low), is_cut ? static_cast<std::uint64_t>(real.high) + 1 : count};
  if (static_cast<double>(indices.begin) < real.low) ++indices.begin;
  if (range.begin > base) {
    const std::uint64_t first = (range.begin - base) / stride;
    if (first > indices.begin) indices.begin = first;
  }
  if (range.end - base < indices.end * stride) indices.end = (range.end - 1 - base) / stride + 1;
  return indices;
}

/// Tries the last variable's `indices`. False if a hit was dropped.
template <class Team>
WEFT_SEARCH_INLINE bool try_leaves(const Problem& problem, const Point& r, std::uint64_t base, Range indices,
                                   Team& team) {
  const unsigned last = problem.variable_count - 1;
  Point x;
  for (unsigned j = 0; j < last; ++j) x[j] = problem.axes[j].start + unfused_product(r[j], problem.axes[j].step);
  for (std::uint64_t first = indices.begin; first < indices.end; first += Team::size) {
    team.step();
    const std::uint64_t index = first + Team::lane();
    x[last] = value_at(problem.axes[last], index);
    if (!team.offer(index < indices.end && matches(problem, x), base + index)) return false;
  }
  return true;
}

/// Offers the hits of the non-empty `range` in order, until one is dropped.
template <class Team>
WEFT_SEARCH_INLINE void walk(const Tables& tables, Range range, Team& team) {
  const unsigned last = tables.problem.variable_count - 1;
  std::array<Range, most_variables> untried;
  std::array<std::uint64_t, most_variables> bases;
  Point r{};
  bases[0] = 0;
  for (unsigned level = 0;; ++level) {
    team.step();
    untried[level] = feasible_indices<Team>(tables, level, r, bases[level], range);
    if (level == last && untried[level].begin < untried[level].end) {
      if (!try_leaves(tables.problem, r, bases[level], untried[level], team)) return;
      untried[level] = {};
    }
    while (untried[level].begin >= untried[level].end) {
      if (level-- == 0) return;
    }
    const std::uint64_t index = untried[level].begin++;
    r[level] = static_cast<double>(index);
    bases[level + 1] = bases[level] + index * tables.strides[level];
  }
}

}  // namespace weft::kernels::search
