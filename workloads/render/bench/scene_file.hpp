#pragma once

#include "files/table.hpp"
#include "render/bench/scenes.hpp"

#include <vector>

namespace weft::workloads::render {

/// A circle for each row of `x y radius r g b [alpha]`, or of the columns that the header names. Whatever the kernels
/// could not draw is an InputError that names the file and the line.
[[nodiscard]] std::vector<Circle> circles_from(const Table& table);

}  // namespace weft::workloads::render
