#pragma once

#include <weft/kernels/scan.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::kernels {

/// What a pass of a textbook scan does. A stride is 2^level elements.
enum class ScanStep : std::uint8_t {
  copy,        ///< Copies, which begins an inclusive scan.
  shift,       ///< Copies one place to the right, behind a zero, which begins an exclusive scan.
  naive,       ///< Every element adds the one a stride before it, into another buffer.
  merge,       ///< In each pair of blocks a stride long, the second adds the last element of the first.
  up_sweep,    ///< In each such pair, the last element of the second adds the last of the first.
  down_sweep,  ///< In each such pair, the last element of the first adds the last of the pair before.
};

/// One pass. Its items are independent, and each writes one element.
template <Scannable T>
struct ScanPass {
  ScanStep step = ScanStep::copy;
  unsigned level = 0;
  std::span<const T> from{};  ///< As long as `to`. Apart from it for `copy`, `shift` and `naive`, else the same.
  std::span<T> to{};

  [[nodiscard]] constexpr std::size_t items() const noexcept {
    const std::size_t stride = std::size_t{1} << level;
    const std::size_t pairs = to.size() / (2 * stride);
    const std::size_t rest = to.size() % (2 * stride);
    switch (step) {
      case ScanStep::merge:
        return pairs * stride + (rest > stride ? rest - stride : 0);
      case ScanStep::up_sweep:
        return pairs;
      case ScanStep::down_sweep:
        return pairs == 0 || rest >= stride ? pairs : pairs - 1;
      default:
        return to.size();
    }
  }
};

/// Does the items from `begin` up to `end`, which is at most `pass.items()`.
template <Scannable T>
void run_scan_pass(const ScanPass<T>& pass, std::size_t begin, std::size_t end) noexcept;

}  // namespace weft::kernels
