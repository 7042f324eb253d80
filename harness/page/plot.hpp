#pragma once

#include "records/grid.hpp"

#include <string>

namespace weft::harness {

/// HTML figures that plot time against the grid's longest axis, both logarithmic: one for each value of its other axes.
/// Empty if no column has two points to join.
[[nodiscard]] std::string plots_of(const Grid& grid);

}  // namespace weft::harness
