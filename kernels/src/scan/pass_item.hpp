#pragma once

// The textbook scans' arithmetic, for both the CPU and CUDA.

#include <weft/kernels/detail/scan_pass.hpp>

#include <cstddef>
#include <type_traits>

namespace weft::kernels {

template <ScanStep Step, class T>
constexpr void do_pass_item(const T* from, T* to, unsigned level, std::size_t item) {
  [[maybe_unused]] const std::size_t stride = std::size_t{1} << level;
  if constexpr (Step == ScanStep::copy) {
    to[item] = from[item];
  } else if constexpr (Step == ScanStep::shift) {
    to[item] = item == 0 ? T{} : from[item - 1];
  } else if constexpr (Step == ScanStep::naive) {
    to[item] = item < stride ? from[item] : from[item - stride] + from[item];
  } else if constexpr (Step == ScanStep::merge) {
    const std::size_t second_block = (2 * (item >> level) + 1) << level;
    to[second_block + (item & (stride - 1))] += to[second_block - 1];
  } else {
    const std::size_t last = ((2 * item + (Step == ScanStep::up_sweep ? 2 : 3)) << level) - 1;
    to[last] += to[last - stride];
  }
}

/// Calls `use` with `step` as a constant, which keeps the choice out of the loop over items.
template <class Use>
void with_constant(ScanStep step, Use use) {
  switch (step) {
    case ScanStep::copy:
      return use(std::integral_constant<ScanStep, ScanStep::copy>{});
    case ScanStep::shift:
      return use(std::integral_constant<ScanStep, ScanStep::shift>{});
    case ScanStep::naive:
      return use(std::integral_constant<ScanStep, ScanStep::naive>{});
    case ScanStep::merge:
      return use(std::integral_constant<ScanStep, ScanStep::merge>{});
    case ScanStep::up_sweep:
      return use(std::integral_constant<ScanStep, ScanStep::up_sweep>{});
    case ScanStep::down_sweep:
      return use(std::integral_constant<ScanStep, ScanStep::down_sweep>{});
  }
}

}  // namespace weft::kernels
