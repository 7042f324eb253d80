#pragma once

#include "interface/benchmark.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <tuple>
#include <type_traits>
#include <vector>

// Recursions, written once for every scheduler. A `Fork` has two members, which return when all their calls have:
// `join(parts...)` calls each part, and `each(count, body)` calls `body(i)` for each i in [0, count).
namespace weft::workloads::patterns {

/// A count for `each` that is known when compiling, which some schedulers can use.
template <std::size_t Count>
using Width = std::integral_constant<std::size_t, Count>;

struct SerialFork {
  void join(const auto&... parts) const { (parts(), ...); }
  void each(std::size_t count, const auto& body) const {
    for (std::size_t i = 0; i < count; ++i) body(i);
  }
};

/// Joins two parts that return a number. A `Fork` whose scheduler hands results back overloads this.
std::tuple<std::uint64_t, std::uint64_t> results_of(auto fork, const auto& left, const auto& right) {
  std::uint64_t first = 0;
  std::uint64_t second = 0;
  fork.join([&first, left] { first = left(); }, [&second, right] { second = right(); });
  return {first, second};
}

/// The sum of `child(i)` over `count` children that run side by side, each into its element of `sums`.
std::uint64_t sum_of_children(auto fork, auto count, auto sums, const auto& child) {
  fork.each(count, [&sums, child](std::size_t i) { sums[i] = child(i); });
  return std::accumulate(sums.begin(), sums.end(), std::uint64_t{0});
}

template <std::size_t Count>
std::uint64_t sum_of_children(auto fork, const auto& child) {
  return sum_of_children(fork, Width<Count>{}, std::array<std::uint64_t, Count>{}, child);
}

template <class Problem>
concept Recursion = requires(Problem& problem) { problem.solve(SerialFork{}); };

/// The Fibonacci number of `wanted.size`, with no cut-off.
struct Fibonacci {
  explicit Fibonacci(const Case& wanted) : index(wanted.size) {}

  void solve(auto fork) { output[0] = number(fork, index); }

  static std::uint64_t number(auto fork, std::uint64_t n) {
    if (n < 2) return n;
    const auto [a, b] = results_of(fork, [=] { return number(fork, n - 1); }, [=] { return number(fork, n - 2); });
    return a + b;
  }

  std::uint64_t index;
  std::array<std::uint64_t, 1> output{};
};

/// Sums the numbers of `wanted.size` leaves, a power of ten, up a ten-way tree.
struct Skynet {
  explicit Skynet(const Case& wanted) : leaves(wanted.size) {}

  void solve(auto fork) { output[0] = sum(fork, 0, leaves); }

  static std::uint64_t sum(auto fork, std::uint64_t first, std::uint64_t count) {
    if (count <= 1) return first;
    return sum_of_children<10>(fork,
                               [=, each = count / 10](std::size_t i) { return sum(fork, first + i * each, each); });
  }

  std::uint64_t leaves;
  std::array<std::uint64_t, 1> output{};
};

/// Counts the nodes of an unbalanced tree whose root has `wanted.size` children. A node is a hash, which decides
/// whether it has eight children or none.
struct TreeSearch {
  static constexpr std::size_t fan_out = 8;
  /// Not from `--seed`: a node has 0.999 children on average, so that size and depth vary a hundredfold with the root.
  static constexpr std::uint64_t root = 4;

  explicit TreeSearch(const Case& wanted) : branches(wanted.size) {}

  void solve(auto fork) {
    const auto branch = [fork](std::size_t i) { return count(fork, child(root, i)); };
    output[0] = 1 + sum_of_children(fork, branches, std::vector<std::uint64_t>(branches), branch);
  }

  static std::uint64_t count(auto fork, std::uint64_t node) {
    if (!has_children(node)) return 1;
    return 1 + sum_of_children<fan_out>(fork, [=](std::size_t i) { return count(fork, child(node, i)); });
  }

  [[nodiscard, gnu::noinline]] static std::uint64_t child(std::uint64_t parent, std::size_t index) noexcept;
  [[nodiscard]] static bool has_children(std::uint64_t node) noexcept {
    return node < static_cast<std::uint64_t>(0.124875 * 0x1p64);
  }

  std::size_t branches;
  std::array<std::uint64_t, 1> output{};
};

/// Adds the product of two square matrices to `output`. Their side is `wanted.size`: `leaf_side` times a power of two.
struct MatrixProduct {
  static constexpr std::size_t leaf_side = 32;

  /// Where a square of each matrix begins.
  struct Corners {
    const float* a;
    const float* b;
    float* c;
  };

  explicit MatrixProduct(const Case& wanted);

  void solve(auto fork) { multiply(fork, {a.data(), b.data(), output.data()}, side); }

  void multiply(auto fork, const Corners& at, std::size_t n) const {
    if (n == leaf_side) return multiply_leaf(at);
    const std::size_t half = n / 2;
    // Both halves of the inner dimension add to the same four quadrants, so they take turns.
    for (const std::size_t inner : {std::size_t{0}, half}) {
      const auto quadrant = [&](std::size_t row, std::size_t column) {
        const Corners part{at.a + row * side + inner, at.b + inner * side + column, at.c + row * side + column};
        return [this, fork, part, half] { multiply(fork, part, half); };
      };
      fork.join(quadrant(0, 0), quadrant(0, half), quadrant(half, 0), quadrant(half, half));
    }
  }

  [[gnu::noinline]] void multiply_leaf(const Corners& at) const noexcept;

  std::size_t side;
  std::vector<float> a;
  std::vector<float> b;
  std::vector<float> output;
};

}  // namespace weft::workloads::patterns
