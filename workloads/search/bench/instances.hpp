#pragma once

#include <weft/kernels/detail/search_problem.hpp>

#include <cstdint>
#include <string_view>

namespace weft::workloads::search {

/// Of either instance: ten variables of 13 values.
inline constexpr std::uint64_t instance_points = 137'858'491'849;

/// A problem whose answer is known.
struct Instance {
  kernels::search::Problem problem;
  std::string_view sha256;  ///< Of its output.
  std::uint64_t hit;        ///< One of its matching points.
};

[[nodiscard]] kernels::search::Problem built_in_problem(double kk);
/// With the default kk, and the published digest.
[[nodiscard]] Instance built_in_instance();
/// The same grid under ten constraints with random coefficients in [-1, 1). Its digest comes from testing every point.
[[nodiscard]] Instance dense_instance();

/// That many consecutive points, around the instance's hit. Throws an InputError if it has fewer.
[[nodiscard]] kernels::search::Range window_of(const Instance& instance, std::uint64_t points);

}  // namespace weft::workloads::search
