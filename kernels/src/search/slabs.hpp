#pragma once

#include <weft/kernels/detail/search_problem.hpp>

#include <vector>

namespace weft::kernels::search {

/// |normal · u − centre| ≤ radius, where u[j] is variable j's index over `index_scale`, and so lies in [0, 1].
struct Slab {
  Point normal{};
  double centre = 0;
  double radius = 0;
};

/// The axis's last index, or 1 if that is 0.
[[nodiscard]] inline double index_scale(const Axis& axis) {
  return axis.count > 1 ? static_cast<double>(axis.count - 1) : 1.0;
}

/// Slabs that hold every hit, in exact arithmetic: the constraints, widened by all that rounding can do to `matches`.
/// Each is scaled so that Σ|normal| + radius is 1, and an axis of one value has 0 in `normal`. A constraint that
/// excludes nothing, or whose sum may overflow, has no slab.
[[nodiscard]] std::vector<Slab> slabs_of(const Problem& problem);

}  // namespace weft::kernels::search
