#include "search/bench/instances.hpp"

#include "interface/errors.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <string>

namespace weft::workloads::search {
namespace {

using kernels::search::Constraint;
using kernels::search::Problem;

constexpr unsigned instance_variables = 10;
constexpr kernels::search::Axis instance_axis{.start = 0.5, .step = 0.5, .count = 13};
using Indices = std::array<std::uint64_t, instance_variables>;

// Each list serves the first five variables, and again the last five.
constexpr std::array built_in_targets{16.0, 17.0, 18.0, 19.0, 20.0};
constexpr std::array built_in_errors{3.715, 3.681, 3.64, 3.59, 3.533};
constexpr double default_kk = 0.3;
constexpr Indices built_in_hit{0, 1, 2, 3, 5, 0, 1, 2, 3, 5};

// In the middle of the grid, whose edges then prune least. 3,963 points match.
constexpr Indices dense_hit{6, 6, 6, 6, 6, 6, 6, 6, 6, 6};
constexpr double dense_tolerance = 0.75;

Problem unconstrained_grid() {
  Problem problem{.variable_count = instance_variables, .constraint_count = instance_variables};
  std::fill_n(problem.axes.begin(), instance_variables, instance_axis);
  return problem;
}

std::uint64_t number_of(const Indices& indices) {
  std::uint64_t number = 0;
  for (const std::uint64_t index : indices) number = number * instance_axis.count + index;
  return number;
}

}  // namespace

Problem built_in_problem(double kk) {
  Problem problem = unconstrained_grid();
  for (unsigned i = 0; i < instance_variables; ++i) {
    Constraint& constraint = problem.constraints[i];
    std::fill_n(constraint.coefficients.begin(), instance_variables, 1.0);
    constraint.coefficients[i] = 2;
    constraint.target = built_in_targets[i % built_in_targets.size()];
    constraint.tolerance = kk * built_in_errors[i % built_in_errors.size()];
  }
  return problem;
}

Instance built_in_instance() {
  return {built_in_problem(default_kk), "a4f9ab4601e1029c373be7ffd885057d4c9b4419d68a8c5808122ec01bb6f7ed",
          number_of(built_in_hit)};
}

// The coefficients are multiples of 2^-20, so that no step here rounds and every compiler gives the same instance.
Instance dense_instance() {
  Problem problem = unconstrained_grid();
  std::mt19937 random(1);
  for (unsigned i = 0; i < instance_variables; ++i) {
    Constraint& constraint = problem.constraints[i];
    for (unsigned j = 0; j < instance_variables; ++j) {
      constraint.coefficients[j] = static_cast<double>(random() >> 11U) * 0x1p-20 - 1;
      constraint.target += constraint.coefficients[j] * value_at(instance_axis, dense_hit[j]);
    }
    constraint.tolerance = dense_tolerance;
  }
  return {problem, "c1bbaae6b59584466b33c0bc42958cf374d90e0b48f6af5af1c9ba3059a88db2", number_of(dense_hit)};
}

kernels::search::Range window_of(const Instance& instance, std::uint64_t points) {
  if (points > instance_points) {
    throw InputError("--size must be at most " + std::to_string(instance_points) +
                     " for a search, the points of its instance");
  }
  const std::uint64_t begin = std::min(instance.hit - std::min(instance.hit, points / 2), instance_points - points);
  return {begin, begin + points};
}

}  // namespace weft::workloads::search
