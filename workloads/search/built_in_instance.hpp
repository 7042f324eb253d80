#pragma once

#include <weft/kernels/search_problem.hpp>

#include <cstdint>
#include <string_view>

namespace weft::workloads::search {

inline constexpr double default_kk = 0.3;
inline constexpr std::uint64_t built_in_points = 137'858'491'849;
/// The published digest of the built-in instance's output, with the default kk.
inline constexpr std::string_view built_in_sha256 = "a4f9ab4601e1029c373be7ffd885057d4c9b4419d68a8c5808122ec01bb6f7ed";

[[nodiscard]] kernels::search::Problem built_in_problem(double kk = default_kk);

/// That many consecutive points of the built-in instance, around one that matches. Throws an InputError if it has
/// fewer.
[[nodiscard]] kernels::search::Range built_in_window(std::uint64_t points);

}  // namespace weft::workloads::search
