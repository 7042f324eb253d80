// Stands in for lines.ispc in a build without ISPC.

#include "saxpy/lines.hpp"
#include "vector_dispatch.hpp"

// In a build with ISPC, lint reads this file with another's definitions.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "saxpy/lines_highway.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weft::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void saxpy_lines(float a, const float* x, const float* y, float* result, std::uint64_t lines, bool is_streaming) {
  const hn::ScalableTag<float> d;
  for (std::uint64_t i = 0; i < lines * floats_per_line; i += hn::Lanes(d)) {
    const auto value = hn::Set(d, a) * hn::LoadU(d, x + i) + hn::LoadU(d, y + i);
    is_streaming ? hn::Stream(value, d, result + i) : hn::Store(value, d, result + i);
  }
}

}  // namespace
}  // namespace weft::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::kernels {

SaxpyLines* saxpy_lines_for(InstructionSet set) noexcept { return WEFT_VERSION_FOR(set, saxpy_lines); }

}  // namespace weft::kernels
#endif
