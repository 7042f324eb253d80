// Derives the bounds that the pruned search walks by.
//
// Any linear combination of the constraints holds at every hit, and with the later variables let range over their axes
// it bounds one variable by those before it. The constraints themselves do so weakly. Combinations in which the later
// variables cancel (differences, eliminations) do far better, and a linear program finds the best one for a given
// prefix. So a few random descents through the grid solve that program at each level, and keep what tightens the
// bounds.

#include "search/linear_program.hpp"
#include "search/slabs.hpp"
#include "search/tables.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace weft::kernels::search {
namespace {

constexpr unsigned descents = 24;

// A combination's magnitude is Σ|multiplier|·(1 + |centre|). In units of 2^-53 of it, summing 64 slabs loses up to 65,
// taking out the later variables 35, and scaling and the walk's own sum 25.
constexpr double bound_margin = 0x1p-44;

/// One column of Bounds.
struct Bound {
  Point weights{};
  double centre = 0;
  double radius = 0;
};

Interval narrowed(Interval interval, const Bound& bound, const Point& r, unsigned level) {
  double centre = bound.centre;
  for (unsigned j = 0; j < level; ++j) centre += bound.weights[j] * r[j];
  return {std::max(interval.low, centre - bound.radius), std::min(interval.high, centre + bound.radius)};
}

std::optional<Bound> bound_from(const Problem& problem, std::span<const Slab> slabs, const Multipliers& multipliers,
                                unsigned level) {
  Slab sum;
  double magnitude = 0;
  for (std::size_t i = 0; i < slabs.size(); ++i) {
    if (multipliers[i] == 0) continue;
    for (unsigned j = 0; j < problem.variable_count; ++j) sum.normal[j] += multipliers[i] * slabs[i].normal[j];
    sum.centre += multipliers[i] * slabs[i].centre;
    sum.radius += std::fabs(multipliers[i]) * slabs[i].radius;
    magnitude += std::fabs(multipliers[i]) * (1 + std::fabs(slabs[i].centre));
  }
  if (!(magnitude > 1e-100 && magnitude < 1e100)) return std::nullopt;

  for (unsigned j = level + 1; j < problem.variable_count; ++j) {
    sum.centre -= sum.normal[j] / 2;
    sum.radius += std::fabs(sum.normal[j]) / 2;
  }
  const double slack = bound_margin * magnitude;
  sum.radius += slack;
  // A combination without this variable can still rule a prefix out, so it gets a coefficient that can be divided by.
  if (std::fabs(sum.normal[level]) < slack) {
    sum.normal[level] = slack;
    sum.radius += 2 * slack;
  }

  const double scale = index_scale(problem.axes[level]) / sum.normal[level];
  Bound bound{.centre = sum.centre * scale, .radius = sum.radius * std::fabs(scale)};
  for (unsigned j = 0; j < level; ++j) bound.weights[j] = -sum.normal[j] * scale / index_scale(problem.axes[j]);
  return bound;
}

class Derivation {
 public:
  explicit Derivation(const Problem& problem) : problem_(problem), slabs_(slabs_of(problem)) {}

  void add_constraints() {
    for (unsigned level = 0; level < problem_.variable_count; ++level) {
      for (std::size_t i = 0; i < slabs_.size(); ++i) {
        Multipliers alone{};
        alone[i] = 1;
        const auto bound = bound_from(problem_, slabs_, alone, level);
        if (bound && can_exclude(*bound, level)) bounds_[level].push_back(*bound);
      }
    }
  }

  // The last variable has none after it to cancel.
  void descend() {
    Point r{};
    Point u{};
    for (unsigned level = 0; level + 1 < problem_.variable_count; ++level) {
      Interval interval{0, last_index(level)};
      for (const Bound& bound : bounds_[level]) interval = narrowed(interval, bound, r, level);
      for (const double direction : {1.0, -1.0}) {
        const Multipliers best = tightest_combination(slabs_, problem_.variable_count, u, level, direction);
        if (const auto bound = bound_from(problem_, slabs_, best, level)) {
          const Interval tighter = narrowed(interval, *bound, r, level);
          if (is_worth_keeping(interval, tighter, level)) keep(*bound, level);
          interval = tighter;
        }
      }
      if (interval.low > interval.high) return;
      r[level] = std::lerp(interval.low, interval.high, next_fraction());
      if (const double whole = std::round(r[level]); whole >= interval.low && whole <= interval.high) r[level] = whole;
      u[level] = r[level] / index_scale(problem_.axes[level]);
    }
  }

  void store(unsigned level, Bounds& table) const {
    for (const Bound& bound : bounds_[level]) {
      const unsigned b = table.count++;
      table.centres[b] = bound.centre;
      table.radii[b] = bound.radius;
      for (unsigned j = 0; j < level; ++j) table.weights[j][b] = bound.weights[j];
    }
  }

 private:
  [[nodiscard]] double last_index(unsigned level) const { return static_cast<double>(problem_.axes[level].count - 1); }

  [[nodiscard]] bool can_exclude(const Bound& bound, unsigned level) const {
    Interval centres{bound.centre, bound.centre};
    for (unsigned j = 0; j < level; ++j) {
      (bound.weights[j] < 0 ? centres.low : centres.high) += bound.weights[j] * last_index(j);
    }
    return centres.high - bound.radius > 0 || centres.low + bound.radius < last_index(level);
  }

  // Every bound costs time at every node of its level, so it must take off a fair part of a step and of the interval.
  [[nodiscard]] bool is_worth_keeping(Interval before, Interval after, unsigned level) const {
    const double width = before.high - before.low;
    const bool gains = after.high < after.low || after.high - after.low < 0.98 * width - 0.1;
    return width >= 0 && gains && derived_[level] < Bounds::most_derived;
  }

  void keep(const Bound& bound, unsigned level) {
    bounds_[level].push_back(bound);
    ++derived_[level];
  }

  /// In [0, 1), from Knuth's linear congruential generator, so that a plan is the same on every run.
  double next_fraction() {
    random_ = random_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<double>(random_ >> 11) * 0x1p-53;
  }

  const Problem& problem_;
  std::vector<Slab> slabs_;
  std::array<std::vector<Bound>, most_variables> bounds_;
  std::array<unsigned, most_variables> derived_{};
  std::uint64_t random_ = 1;
};

}  // namespace

void derive_bounds(Tables& tables) {
  Derivation derivation(tables.problem);
  derivation.add_constraints();
  for (unsigned i = 0; i < descents; ++i) derivation.descend();
  for (unsigned level = 0; level < tables.problem.variable_count; ++level) {
    derivation.store(level, tables.bounds[level]);
  }
}

}  // namespace weft::kernels::search
