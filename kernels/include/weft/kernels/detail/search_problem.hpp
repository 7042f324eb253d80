#pragma once

// A grid search's input, and the expression that decides which points are kept. Host code that calls the inline
// functions must be compiled with -ffp-contract=off.

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

// Device code can index a std::array only under --expt-relaxed-constexpr. Without that these are host functions.
#ifdef __CUDACC_RELAXED_CONSTEXPR__
#define WEFT_SEARCH_INLINE __device__ __forceinline__
#else
#define WEFT_SEARCH_INLINE inline
#endif

namespace weft::kernels::search {

inline constexpr unsigned most_variables = 16;
inline constexpr unsigned most_constraints = 64;
inline constexpr std::uint64_t most_points = std::uint64_t{1} << 63;

/// The values start + r·step, for r in [0, count).
struct Axis {
  double start = 0;
  double step = 0;
  std::uint64_t count = 0;
};

/// |coefficients · x − target| ≤ tolerance.
struct Constraint {
  std::array<double, most_variables> coefficients{};
  double target = 0;
  double tolerance = 0;
};

/// At least one variable. Points are numbered from 0, with the first variable slowest.
struct Problem {
  unsigned variable_count = 0;
  unsigned constraint_count = 0;
  std::array<Axis, most_variables> axes{};
  std::array<Constraint, most_constraints> constraints{};
};

/// The points numbered [begin, end).
struct Range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

using Point = std::array<double, most_variables>;

/// Empty if there are more than `most_points`.
[[nodiscard]] std::optional<std::uint64_t> point_count(const Problem& problem);

/// The plain loop: tries every point of `range`, and appends the numbers of those that match.
void find_plainly(const Problem& problem, Range range, std::vector<std::uint64_t>& hits);

/// A product that is rounded before anything is added to it.
WEFT_SEARCH_INLINE double unfused_product(double a, double b) {
#if defined(__CUDA_ARCH__) && defined(__CUDACC_RELAXED_CONSTEXPR__)
  return __dmul_rn(a, b);
#else
  return a * b;
#endif
}

WEFT_SEARCH_INLINE double value_at(const Axis& axis, std::uint64_t r) {
  return axis.start + unfused_product(static_cast<double>(r), axis.step);
}

/// The last word on every point.
WEFT_SEARCH_INLINE bool matches(const Problem& problem, const Point& x) {
  for (unsigned i = 0; i < problem.constraint_count; ++i) {
    const Constraint& constraint = problem.constraints[i];
    double sum = 0;
    for (unsigned j = 0; j < problem.variable_count; ++j) sum += unfused_product(constraint.coefficients[j], x[j]);
    if (!(std::fabs(sum - constraint.target) <= constraint.tolerance)) return false;
  }
  return true;
}

WEFT_SEARCH_INLINE Point point_at(const Problem& problem, std::uint64_t number) {
  Point x;
  for (unsigned j = problem.variable_count; j-- > 0;) {
    const Axis& axis = problem.axes[j];
    x[j] = value_at(axis, number % axis.count);
    number /= axis.count;
  }
  return x;
}

WEFT_SEARCH_INLINE bool matches(const Problem& problem, std::uint64_t number) {
  return matches(problem, point_at(problem, number));
}

}  // namespace weft::kernels::search
