#pragma once

// Several steps of the stencil in one pass over memory. The steps between the two grids live in a ring of three planes
// each, which stays in the cache. So a band of rows computes the rim that it needs of them itself, as its neighbours
// do.

#include <weft/kernels/stencil.hpp>

#include <vector>

namespace weft::kernels {

/// Its output is `steps` after its input, of which it reads that many more planes and rows on each side.
template <std::floating_point T>
struct StencilPass : StencilSlab<T> {
  std::size_t steps = 1;
};

/// The same bits as `stencil_vector`, called once for each step. It enlarges `rings` as needed.
template <class T>
void stencil_pass(const StencilPass<T>& pass, std::size_t first_row, std::size_t end_row, std::vector<T>& rings,
                  Stores stores, InstructionSet set = best_instruction_set());

}  // namespace weft::kernels
