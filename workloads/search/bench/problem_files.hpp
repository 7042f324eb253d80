#pragma once

#include "files/table.hpp"

#include <weft/kernels/detail/search_problem.hpp>

namespace weft::workloads::search {

/// The problem that a table of constraints (coefficients, d, ey) and a grid (start, end, step) state. It has at most
/// 2^63 points. An InputError names the file and the line of whatever is wrong.
[[nodiscard]] kernels::search::Problem problem_from(const Table& constraints, const Table& grid, double kk);

}  // namespace weft::workloads::search
