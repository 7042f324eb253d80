#pragma once

#include "search/slabs.hpp"

#include <array>
#include <span>

namespace weft::kernels::search {

/// A factor for each slab.
using Multipliers = std::array<double, most_constraints>;

/// The combination of `slabs` that bounds u[level] most tightly from above (`direction` 1) or below (−1), when the
/// variables before it are as in `u` and those after it may be anywhere in [0, 1]. If no such point lies in all the
/// slabs, it is a combination that shows so.
///
/// This is advice: any combination is true of every hit, so an inaccurate one costs only speed.
[[nodiscard]] Multipliers tightest_combination(std::span<const Slab> slabs, unsigned variable_count, const Point& u,
                                               unsigned level, double direction);

}  // namespace weft::kernels::search
