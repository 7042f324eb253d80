#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <numeric>

namespace weft::detail {

/// The random choices of `Options::shuffle`. One thread that makes the same calls gets the same answers.
class Shuffle {
 public:
  explicit Shuffle(std::uint64_t seed) noexcept : seed_(mixed(seed)) {}

  [[nodiscard]] std::uint32_t draw() noexcept {
    return static_cast<std::uint32_t>(mixed(seed_ + draws_.fetch_add(1, std::memory_order_relaxed)));
  }

  /// Calls `visit` for each index of [begin, end), from a random one in steps of a random stride, while it says true.
  template <class Visit>
  void for_each_index(std::size_t begin, std::size_t end, Visit visit) {
    const std::size_t count = end - begin;
    if (count == 0) return;
    std::size_t stride = 1 + draw() % count;
    while (std::gcd(stride, count) != 1) --stride;
    std::size_t offset = draw() % count;
    for (std::size_t left = count; left != 0 && visit(begin + offset); --left) {
      offset = offset < count - stride ? offset + stride : offset - (count - stride);
    }
  }

 private:
  /// SplitMix64's output function.
  [[nodiscard]] static constexpr std::uint64_t mixed(std::uint64_t value) noexcept {
    value = (value + 1) * 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
  }

  std::uint64_t seed_;
  std::atomic<std::uint64_t> draws_{0};
};

}  // namespace weft::detail
