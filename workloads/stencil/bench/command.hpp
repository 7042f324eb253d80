#pragma once

#include "files/array.hpp"
#include "interface/registry.hpp"
#include "support/fixture.hpp"

#include <functional>

namespace weft::workloads::stencil_workload {

[[nodiscard]] MakeBenchmark cpu_maker();
[[nodiscard]] MakeBenchmark cuda_maker();

/// `--block`, or its other name `--block-size`. An InputError unless it is 1, 2, 4 or 8.
[[nodiscard]] unsigned block_of(const Arguments& arguments);

[[nodiscard]] std::size_t steps_of(const Arguments& arguments);
[[nodiscard]] ArrayRequest grid_request(const Arguments& arguments);

[[nodiscard]] bool is_all_finite(const Array& grid);
void warn_of_overflow(ElementType type);

/// Reads the input of `weft stencil`, has `compute` replace the grid with the result, and writes that.
void run_on_files(const Arguments& arguments, const std::function<void(Array& grid, std::size_t steps)>& compute);

}  // namespace weft::workloads::stencil_workload
