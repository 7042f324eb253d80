#include "search/built_in_instance.hpp"

#include "interface/errors.hpp"

#include <algorithm>
#include <array>
#include <string>

namespace weft::workloads::search {
namespace {

constexpr unsigned built_in_size = 10;
constexpr kernels::search::Axis axis{.start = 0.5, .step = 0.5, .count = 13};

// Each list serves the first five variables, and again the last five.
constexpr std::array targets{16.0, 17.0, 18.0, 19.0, 20.0};
constexpr std::array errors{3.715, 3.681, 3.64, 3.59, 3.533};
constexpr std::array<std::uint64_t, 5> indices_of_a_hit{0, 1, 2, 3, 5};

}  // namespace

kernels::search::Problem built_in_problem(double kk) {
  kernels::search::Problem problem{.variable_count = built_in_size, .constraint_count = built_in_size};
  for (unsigned i = 0; i < built_in_size; ++i) {
    problem.axes[i] = axis;
    kernels::search::Constraint& constraint = problem.constraints[i];
    std::fill_n(constraint.coefficients.begin(), built_in_size, 1.0);
    constraint.coefficients[i] = 2;
    constraint.target = targets[i % targets.size()];
    constraint.tolerance = kk * errors[i % errors.size()];
  }
  return problem;
}

kernels::search::Range built_in_window(std::uint64_t points) {
  if (points > built_in_points) {
    throw InputError("--size must be at most " + std::to_string(built_in_points) +
                     " for a search, the points of the built-in instance");
  }
  std::uint64_t hit = 0;
  for (unsigned j = 0; j < built_in_size; ++j) hit = hit * axis.count + indices_of_a_hit[j % indices_of_a_hit.size()];
  const std::uint64_t begin = std::min(hit - std::min(hit, points / 2), built_in_points - points);
  return {begin, begin + points};
}

}  // namespace weft::workloads::search
