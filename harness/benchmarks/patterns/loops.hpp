#pragma once

#include "interface/benchmark.hpp"

#include <weft/ranges.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

// Loops whose bodies are in this header, so that every side can inline and vectorise them.
namespace weft::workloads::patterns {

/// `rows` loops side by side, each over `wanted.size` integers of its own, and all that repeated to fill some
/// milliseconds.
struct Loop {
  Loop(const Case& wanted, std::size_t row_count);

  void repeat(const auto& loop) const {
    for (std::size_t i = 0; i < repeats; ++i) {
      loop();
      std::atomic_signal_fence(std::memory_order_seq_cst);  // Keeps the optimiser from merging serial repeats.
    }
  }

  std::size_t size;
  std::size_t rows;
  std::size_t repeats;
  std::vector<std::uint32_t> input;
};

/// y[i] += 3 x[i]. With several rows, it is a loop inside a loop.
struct MapLoop : Loop {
  struct Row {
    const std::uint32_t* x;
    std::uint32_t* y;

    void operator()(std::size_t i) const { y[i] += 3 * x[i]; }
    void operator()(Range range) const {
      for (const std::size_t i : range) (*this)(i);
    }
  };

  explicit MapLoop(const Case& wanted, std::size_t row_count = 1) : Loop(wanted, row_count), output(input.size()) {}

  [[nodiscard]] Row row(std::size_t index) { return {input.data() + index * size, output.data() + index * size}; }

  std::vector<std::uint32_t> output;
};

/// Each repeat adds the input's 64-bit sum to `output`.
struct SumLoop : Loop {
  explicit SumLoop(const Case& wanted) : Loop(wanted, 1) {}

  [[nodiscard]] std::uint64_t sum(Range range) const {
    std::uint64_t total = 0;
    for (const std::size_t i : range) total += input[i];
    return total;
  }

  std::array<std::uint64_t, 1> output{};
};

}  // namespace weft::workloads::patterns
