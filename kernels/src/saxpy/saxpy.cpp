#include <weft/kernels/saxpy.hpp>

#include "cache_line.hpp"
#include "saxpy/lines.hpp"

#include <weft/kernels/detail/textbook.hpp>

#include <hwy/cache_control.h>

#include <algorithm>

namespace weft::kernels {

void saxpy_plain(float a, std::span<const float> x, std::span<const float> y, std::span<float> result) noexcept {
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = a * x[i] + y[i];
}

void saxpy_scalar(float a, std::span<const float> x, std::span<const float> y, std::span<float> result) noexcept {
  for (std::size_t i = 0; i < result.size(); ++i) {
    result[i] = a * x[i] + y[i];
    asm volatile("");  // Keeps the loop from being vectorised.
  }
}

void saxpy_vector(float a, std::span<const float> x, std::span<const float> y, std::span<float> result, Stores stores,
                  InstructionSet set) noexcept {
  if (set == InstructionSet::sse2) return saxpy_plain(a, x, y, result);

  const std::size_t head = std::min(result.size(), elements_to_line(result.data()));
  const std::size_t lines = (result.size() - head) / floats_per_line;
  const std::size_t tail = head + lines * floats_per_line;
  saxpy_scalar(a, x.first(head), y.first(head), result.first(head));
  saxpy_lines_for(set)(a, x.data() + head, y.data() + head, result.data() + head, lines, stores == Stores::streaming);
  saxpy_scalar(a, x.subspan(tail), y.subspan(tail), result.subspan(tail));
  // A release store does not order streaming stores, so without this the task's successors could miss them.
  if (stores == Stores::streaming) hwy::FlushStream();
}

}  // namespace weft::kernels
