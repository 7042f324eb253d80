#pragma once

#include "records/grid.hpp"

#include <ostream>

namespace weft::harness {

/// A line for each point, and under them the grid's notes.
void print_grid(std::ostream& out, const Grid& grid);

}  // namespace weft::harness
