#pragma once

#include "records/grid.hpp"

#include <span>
#include <string>

namespace weft::harness {

/// One table for all the grids, in milliseconds. A cell with no time is empty.
[[nodiscard]] std::string csv_of(std::span<const Grid> grids);

}  // namespace weft::harness
