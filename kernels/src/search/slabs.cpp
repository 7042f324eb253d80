#include "search/slabs.hpp"

#include <algorithm>
#include <cmath>

namespace weft::kernels::search {
namespace {

// A constraint's magnitude is Σ|c|·(|start| + |length of the axis|) + |target|. In units of 2^-53 of it, `matches` is
// within 21 of the exact sum (3 for x, 1 for a product, 17 for the additions), and the arithmetic below loses under 32
// more.
constexpr double margin = 0x1p-46;
// Between these, nothing overflows, and what underflow loses is far inside the margin.
constexpr double least_magnitude = 1e-290;
constexpr double most_magnitude = 1e300;

std::optional<Slab> slab_of(const Problem& problem, const Constraint& constraint) {
  Slab slab{.centre = constraint.target};
  double magnitude = std::fabs(constraint.target) + least_magnitude;
  for (unsigned j = 0; j < problem.variable_count; ++j) {
    const Axis& axis = problem.axes[j];
    const double coefficient = constraint.coefficients[j];
    const double length = static_cast<double>(axis.count - 1) * axis.step;
    magnitude += std::fabs(coefficient) * (std::fabs(axis.start) + std::fabs(length));
    slab.normal[j] = coefficient * length;
    slab.centre -= coefficient * axis.start;
  }
  if (!(magnitude < most_magnitude && constraint.tolerance < 2 * magnitude)) return std::nullopt;

  slab.radius = std::max(constraint.tolerance, 0.0) + margin * magnitude;
  double scale = slab.radius;
  for (const double component : slab.normal) scale += std::fabs(component);
  for (double& component : slab.normal) component /= scale;
  slab.centre /= scale;
  slab.radius /= scale;
  return slab;
}

}  // namespace

std::vector<Slab> slabs_of(const Problem& problem) {
  std::vector<Slab> slabs;
  for (unsigned i = 0; i < problem.constraint_count; ++i) {
    if (const auto slab = slab_of(problem, problem.constraints[i])) slabs.push_back(*slab);
  }
  return slabs;
}

}  // namespace weft::kernels::search
