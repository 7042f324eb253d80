#include "conv/launches.hpp"

#include "support/declared.hpp"

#include <weft/kernels/detail/overlap.hpp>
#include <weft/workloads/conv.hpp>

#include <fmt/format.h>

#include <stdexcept>
#include <string>

namespace weft::workloads {
namespace conv {
namespace {

std::string text_of(const kernels::ConvSides& sides) {
  return fmt::format("{} x {} x {}", sides.depth, sides.height, sides.width);
}

void require_size(const char* what, std::size_t size, const kernels::ConvSides& sides) {
  const bool is_empty = sides.depth == 0 || sides.height == 0 || sides.width == 0;
  // By division, since the product of the sides may wrap.
  if (is_empty ? size == 0 : size / sides.depth / sides.height == sides.width && size == sides.count()) return;
  throw std::invalid_argument(fmt::format("{} has {} elements, but its sides are {}", what, size, text_of(sides)));
}

}  // namespace

void validate(const kernels::ConvOperands& operands) {
  const kernels::ConvSides& taps = operands.filter_sides;
  for (const std::size_t side : {taps.depth, taps.height, taps.width}) {
    if (side % 2 == 1 && side <= kernels::conv_widest_filter) continue;
    throw std::invalid_argument(fmt::format("the filter is {}, but each of its sides must be odd and at most {}",
                                            text_of(taps), kernels::conv_widest_filter));
  }
  require_size("the filter", operands.filter.size(), taps);
  require_size("the input", operands.input.size(), operands.sides);
  require_size("the output", operands.output.size(), operands.sides);
  if (kernels::share_memory(operands.output, operands.input)) {
    throw std::invalid_argument("the output overlaps the input");
  }
  if (kernels::share_memory(operands.output, operands.filter)) {
    throw std::invalid_argument("the output overlaps the filter");
  }
}

Launch launch(TaskSystem& tasks, Method method, const kernels::ConvOperands& operands, const LaunchOptions& options,
              std::source_location where) {
  validate(operands);
  const kernels::ConvSides& sides = operands.sides;
  const LaunchOptions all = declared(options, "conv", {operands.input, operands.filter}, {operands.output});
  if (method == Method::naive) {
    const auto row = [operands](std::size_t i) { kernels::conv_plain(operands, i, i + 1); };
    return tasks.launch(sides.width == 0 ? 0 : sides.depth * sides.height, row, all, where);
  }
  const auto tile = [operands](std::size_t i) { kernels::conv_tile(operands, i); };
  return tasks.launch(kernels::conv_tile_count(sides), tile, all, where);
}

}  // namespace conv

Launch convolve(TaskSystem& tasks, std::span<const float> input, std::span<float> output,
                std::array<std::size_t, 3> sides, std::span<const float> filter,
                std::array<std::size_t, 3> filter_sides, const LaunchOptions& options, std::source_location where) {
  return conv::launch(tasks, conv::Method::tuned,
                      {input, conv::from_list(sides), filter, conv::from_list(filter_sides), output}, options, where);
}

}  // namespace weft::workloads
