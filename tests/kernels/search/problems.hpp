#pragma once

#include <weft/kernels/detail/search_problem.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace weft::testing {

using kernels::search::Axis;
using kernels::search::Constraint;
using kernels::search::Problem;
using kernels::search::Range;
using Hits = std::vector<std::uint64_t>;

inline Problem problem_of(std::initializer_list<Axis> axes, std::initializer_list<Constraint> constraints) {
  Problem problem{static_cast<unsigned>(axes.size()), static_cast<unsigned>(constraints.size())};
  std::ranges::copy(axes, problem.axes.begin());
  std::ranges::copy(constraints, problem.constraints.begin());
  return problem;
}

inline Range whole(const Problem& problem) { return {0, *point_count(problem)}; }

inline Hits plain_hits(const Problem& problem, Range range) {
  Hits hits;
  find_plainly(problem, range, hits);
  return hits;
}

/// Awkward problems, each with a planted hit that lies exactly on some of its bounds.
class RandomProblem {
 public:
  RandomProblem(std::uint64_t seed, double about_points) : random_(seed) {
    const unsigned variables = problem_.variable_count = 1 + below(below(4) == 0 ? 16 : 6);
    problem_.constraint_count = 1 + below(below(8) == 0 ? 64 : 2 * variables);
    is_round_ = below(3) == 0;
    for (unsigned j = 0; j < variables; ++j) {
      const double fair = std::pow(about_points, 1.0 / (variables - j));
      const double count = below(8) == 0 ? 1 : std::max(1.0, std::round(fair * (1 + between(-0.6, 0.6))));
      about_points /= count;
      add_axis(j, static_cast<std::uint64_t>(count));
    }
    for (unsigned i = 0; i < problem_.constraint_count; ++i) add_constraint(i);
  }

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] std::uint64_t planted() const { return planted_; }
  /// Whether some constraint is a combination of others.
  [[nodiscard]] bool is_singular() const { return is_singular_; }

 private:
  unsigned below(unsigned bound) { return static_cast<unsigned>(random_() % bound); }
  double between(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }
  double number() { return is_round_ ? std::round(between(-3, 3)) * 0.1 : between(-1, 1); }
  double scale(unsigned decades) { return is_round_ || below(4) != 0 ? 1 : std::pow(10.0, between(-1, 1) * decades); }

  void add_axis(unsigned j, std::uint64_t count) {
    units_[j] = scale(100);
    const double step = number();
    problem_.axes[j] = {number() * scale(16) * units_[j], (step == 0 ? 0.1 : step) * units_[j], count};
    const std::uint64_t r = random_() % count;
    x_[j] = value_at(problem_.axes[j], r);
    planted_ = planted_ * count + r;
  }

  void add_constraint(unsigned i) {
    Constraint& constraint = problem_.constraints[i];
    const bool is_dependent = i > 0 && below(4) == 0;
    const double factor = scale(100);
    const double skew = below(2) * 1e-12;
    is_singular_ = is_singular_ || (is_dependent && skew == 0);
    double sum = 0;
    double spread = 0;
    for (unsigned j = 0; j < problem_.variable_count; ++j) {
      double& c = constraint.coefficients[j];
      c = below(5) == 0 ? 0 : number() * factor * scale(8) / units_[j];
      if (is_dependent) {
        c = problem_.constraints[i - 1].coefficients[j] * (1 + skew * j) - 2 * problem_.constraints[0].coefficients[j];
      }
      sum += c * x_[j];
      spread += std::fabs(c * problem_.axes[j].step) * static_cast<double>(problem_.axes[j].count);
    }
    constraint.target = sum + (below(12) == 0 ? 0 : spread * number() * 0.2);
    constraint.tolerance = std::fabs(sum - constraint.target) + (below(2) == 0 ? 0 : spread * between(0, 0.3));
  }

  std::mt19937_64 random_;
  Problem problem_;
  bool is_round_;  ///< Multiples of 0.1, which put many points within an ulp of a bound.
  bool is_singular_ = false;
  kernels::search::Point units_{};
  kernels::search::Point x_{};
  std::uint64_t planted_ = 0;
};

}  // namespace weft::testing
