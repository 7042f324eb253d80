#pragma once

// What the public `grid_search` is made of, on either device.

#include "search/searcher.hpp"

#include <weft/workloads/search.hpp>

#include <span>

namespace weft::workloads::search {

/// Throws `std::invalid_argument` as `grid_search` does.
[[nodiscard]] Problem problem_from(std::span<const GridAxis> axes, std::span<const GridConstraint> constraints);

void require_sink(const PointSink& sink);

/// Searches the whole grid, and returns when the sink has had every matching point.
void pass_points(const Worker& worker, const Problem& problem, const PointSink& sink);

}  // namespace weft::workloads::search
