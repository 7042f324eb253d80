#include "benchmarks/patterns/forks.hpp"

#include "support/seeded_value.hpp"

namespace weft::workloads::patterns {

std::uint64_t TreeSearch::child(std::uint64_t parent, std::size_t index) noexcept {
  // A round is a chain of 13 cycles, so these take about 90 ns at 2.5 GHz.
  constexpr int rounds = 17;
  for (int round = 0; round < rounds; ++round) parent = mixed(parent + index + 1);
  return parent;
}

MatrixProduct::MatrixProduct(const Case& wanted)
    : side(wanted.size), a(side * side), b(side * side), output(side * side) {
  for (std::size_t i = 0; i < a.size(); ++i) {
    a[i] = seeded_value(wanted.seed, 2 * i);
    b[i] = seeded_value(wanted.seed, 2 * i + 1);
  }
}

void MatrixProduct::multiply_leaf(const Corners& at) const noexcept {
  for (std::size_t row = 0; row < leaf_side; ++row) {
    std::array<float, leaf_side> sums{};
    for (std::size_t inner = 0; inner < leaf_side; ++inner) {
      const float factor = at.a[row * side + inner];
      for (std::size_t column = 0; column < leaf_side; ++column) sums[column] += factor * at.b[inner * side + column];
    }
    for (std::size_t column = 0; column < leaf_side; ++column) at.c[row * side + column] += sums[column];
  }
}

}  // namespace weft::workloads::patterns
