#include "benchmarks/patterns/cholesky.hpp"

#include "support/free_memory.hpp"

#include <algorithm>

namespace weft::workloads::patterns {

Cholesky::Cholesky(const Case& wanted, double task_us) : seed(wanted.seed), rounds(rounds_in(task_us)) {
  constexpr std::size_t node_bytes = 1024;  // A generous guess at what a scheduler keeps.
  const auto side = static_cast<std::uint32_t>(std::min<std::uint64_t>(wanted.size, 1 << 16));
  require_memory(std::size_t{side} * (side + 1) * (side + 2) / 6, node_bytes);
  const auto tile = [](std::uint32_t row, std::uint32_t column) { return row * (row + 1) / 2 + column; };
  output.resize(tile(side, 0));
  for (std::uint32_t k = 0; k < side; ++k) {
    tasks.push_back({tile(k, k), {}, 0});
    for (std::uint32_t i = k + 1; i < side; ++i) tasks.push_back({tile(i, k), {tile(k, k)}, 1});
    for (std::uint32_t i = k + 1; i < side; ++i) {
      tasks.push_back({tile(i, i), {tile(i, k)}, 1});
      for (std::uint32_t j = k + 1; j < i; ++j) tasks.push_back({tile(i, j), {tile(i, k), tile(j, k)}, 2});
    }
  }
}

void Cholesky::compute(std::size_t node) noexcept {
  const Task& task = tasks[node];
  std::uint64_t bits = seed + node + output[task.written].value;
  for (const std::uint32_t tile : task.reads()) bits += output[tile].value;
  output[task.written].value = hashed(bits, rounds);
}

}  // namespace weft::workloads::patterns
