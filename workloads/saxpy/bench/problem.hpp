#pragma once

#include "support/seeded_value.hpp"

#include <cstddef>
#include <cstdint>
#include <string>

namespace weft::workloads {
struct Case;
struct Work;
}  // namespace weft::workloads

namespace weft::workloads::axpy {

/// The first pass makes result = a·x + y, and each later one result = a·x + result. The inputs are functions of the
/// index, so the host and the device can each make their own.
struct Problem {
  /// No power of two, so that the product has to be rounded.
  static constexpr float a = 1.7F;

  std::size_t size = 0;
  std::size_t passes = 1;
  unsigned block_threads = 1024;  ///< On a GPU.
  std::uint64_t seed = 1;
  bool is_ones = false;

  [[nodiscard]] constexpr float x(std::size_t i) const { return input(2 * i); }
  [[nodiscard]] constexpr float y(std::size_t i) const { return input(2 * i + 1); }

 private:
  [[nodiscard]] constexpr float input(std::uint64_t position) const {
    return is_ones ? 1 : seeded_value(seed, position);
  }
};

/// Throws InputError for a bad `--passes` or `--block-size`, or a size beyond any machine.
[[nodiscard]] Problem problem_of(const Case& wanted);
/// Every pass counts as reading x and y and writing the result, whether or not a cache spares the memory.
[[nodiscard]] Work work_of(const Problem& problem);
[[nodiscard]] std::string describe_wrong_element(std::size_t index, float found, float expected);

}  // namespace weft::workloads::axpy
