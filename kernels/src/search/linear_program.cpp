#include "search/linear_program.hpp"

#include <cmath>
#include <limits>
#include <optional>

namespace weft::kernels::search {
namespace {

constexpr double least_violation = 1e-11;
constexpr double least_pivot = 1e-9;
constexpr unsigned most_steps = 100;

/// The dual simplex method. Its rows are the slabs, then a slab [0, 1] for each free variable. The current vertex lies
/// on one side of as many "active" rows as there are free variables, and every normal is written in terms of theirs.
class DualSimplex {
 public:
  DualSimplex(std::span<const Slab> slabs, unsigned variable_count, const Point& u, unsigned level, double direction)
      : slab_count_(static_cast<unsigned>(slabs.size())), free_count_(variable_count - level) {
    for (unsigned i = 0; i < slab_count_; ++i) {
      rows_[i] = {.centre = slabs[i].centre, .radius = slabs[i].radius};
      for (unsigned j = 0; j < level; ++j) rows_[i].centre -= slabs[i].normal[j] * u[j];
      for (unsigned j = 0; j < free_count_; ++j) rows_[i].normal[j] = slabs[i].normal[level + j];
    }
    for (unsigned j = 0; j < free_count_; ++j) {
      active_[j] = slab_count_ + j;
      rows_[active_[j]] = {.centre = 0.5, .radius = 0.5};
      rows_[active_[j]].normal[j] = 1;
      sides_[j] = direction;
      // A slight pull on the other variables breaks the ties on which the method would cycle.
      objective_[j] = direction * (j == 0 ? 1 : 1e-9 * (1 + 0.37 * j));
    }
  }

  Multipliers solve() {
    for (unsigned step = 0; step < most_steps; ++step) {
      const auto entering = most_violated();
      if (!entering) break;
      const auto leaving = first_to_slacken(*entering);
      if (!leaving) {
        Multipliers proof = multipliers_of(rows_[entering->row].normal);
        if (entering->row < slab_count_) proof[entering->row] -= 1;
        return proof;
      }
      exchange(*entering, *leaving);
    }
    return multipliers_of(objective_);
  }

 private:
  struct Face {
    unsigned row;
    double side;
  };

  [[nodiscard]] std::optional<Face> most_violated() const {
    Point vertex{};
    for (unsigned j = 0; j < free_count_; ++j) {
      vertex[j] = rows_[active_[j]].centre + sides_[j] * rows_[active_[j]].radius;
    }
    std::optional<Face> face;
    double worst = least_violation;
    for (unsigned i = 0; i < slab_count_ + free_count_; ++i) {
      double offset = -rows_[i].centre;
      for (unsigned j = 0; j < free_count_; ++j) offset += rows_[i].normal[j] * vertex[j];
      if (const double violation = std::fabs(offset) - rows_[i].radius; violation > worst) {
        worst = violation;
        face = Face{i, std::copysign(1.0, offset)};
      }
    }
    return face;
  }

  [[nodiscard]] std::optional<unsigned> first_to_slacken(Face entering) const {
    std::optional<unsigned> leaving;
    double least = std::numeric_limits<double>::infinity();
    for (unsigned j = 0; j < free_count_; ++j) {
      const double rate = entering.side * sides_[j] * rows_[entering.row].normal[j];
      if (rate > least_pivot && std::fabs(objective_[j]) / rate < least) {
        least = std::fabs(objective_[j]) / rate;
        leaving = j;
      }
    }
    return leaving;
  }

  void exchange(Face entering, unsigned leaving) {
    const Point pivot = rows_[entering.row].normal;
    const auto rewrite = [&](Point& normal) {
      const double factor = normal[leaving] / pivot[leaving];
      for (unsigned j = 0; j < free_count_; ++j) normal[j] -= factor * pivot[j];
      normal[leaving] = factor;
    };
    for (unsigned i = 0; i < slab_count_ + free_count_; ++i) rewrite(rows_[i].normal);
    rewrite(objective_);
    active_[leaving] = entering.row;
    sides_[leaving] = entering.side;
  }

  [[nodiscard]] Multipliers multipliers_of(const Point& normal) const {
    Multipliers multipliers{};
    for (unsigned j = 0; j < free_count_; ++j) {
      if (active_[j] < slab_count_) multipliers[active_[j]] = normal[j];
    }
    return multipliers;
  }

  unsigned slab_count_;
  unsigned free_count_;
  std::array<Slab, most_constraints + most_variables> rows_;
  std::array<unsigned, most_variables> active_{};
  Point sides_{};
  Point objective_{};
};

}  // namespace

Multipliers tightest_combination(std::span<const Slab> slabs, unsigned variable_count, const Point& u, unsigned level,
                                 double direction) {
  return DualSimplex(slabs, variable_count, u, level, direction).solve();
}

}  // namespace weft::kernels::search
