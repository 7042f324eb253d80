#include "sort/line_streamer.hpp"

#define WEFT_NO_AVX512
#include "vector_dispatch.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weft::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void stream_lines(const std::uint32_t* from, std::size_t words, std::uint32_t* to) {
  const hn::ScalableTag<std::uint32_t> d;
  for (std::size_t i = 0; i < words; i += hn::Lanes(d)) hn::Stream(hn::Load(d, from + i), d, to + i);
}

}  // namespace
}  // namespace weft::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::kernels {

LineStreamer* line_streamer() noexcept { return WEFT_VERSION_FOR(best_instruction_set(), stream_lines); }

}  // namespace weft::kernels
#endif
