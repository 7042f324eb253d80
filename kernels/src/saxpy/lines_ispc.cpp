#include "saxpy/lines.hpp"

namespace weft::kernels {

// From lines.ispc.
extern "C" SaxpyLines weft_saxpy_lines_sse4, weft_saxpy_lines_avx2, weft_saxpy_lines_avx512;

SaxpyLines* saxpy_lines_for(InstructionSet set) noexcept {
  if (set == InstructionSet::avx512) return weft_saxpy_lines_avx512;
  return set == InstructionSet::avx2 ? weft_saxpy_lines_avx2 : weft_saxpy_lines_sse4;
}

}  // namespace weft::kernels
