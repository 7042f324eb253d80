#pragma once

// What the CPU's and CUDA's benchmarks share.

#include "scan/bench/options.hpp"
#include "scan/bench/problem.hpp"
#include "support/fixture.hpp"

#include <weft/kernels/detail/scan_rules.hpp>

#include <fmt/format.h>

namespace weft::workloads::scan {

/// What a test's rows stand beside.
enum class Rival : std::uint8_t {
  library,      ///< The best scan of the peer library.
  same_passes,  ///< The row's own passes, run by hand.
};

/// A Case in the scan's own terms.
template <class T>
struct Setup {
  /// Throws InputError for an unknown algorithm.
  Setup(const Fixture& fixture, Rival stands_beside)
      : size(fixture.wanted.size),
        method(method_named(fixture.wanted.algorithm)),
        kind(kind_of(fixture.wanted.arguments)),
        recipe{.is_ones = fixture.wanted.fill == Fill::ones, .seed = fixture.wanted.seed},
        rival(stands_beside),
        block_size(block_size_of(fixture.wanted.arguments)),
        last_reference(fixture.last_reference()) {}

  std::size_t size;
  Method method;
  kernels::ScanKind kind;
  InputRecipe recipe;
  Rival rival;
  unsigned block_size;
  const std::string* last_reference;

  [[nodiscard]] std::size_t spare_size() const { return method == Method::naive ? size : 0; }
  [[nodiscard]] Work work() const { return {.bytes = 2.0 * sizeof(T) * static_cast<double>(size)}; }

  /// For the side that wrote the output last. A library may add floats in one long chain.
  [[nodiscard]] Criterion criterion(std::size_t passes) const {
    const bool is_library = rival == Rival::library && !last_reference->empty();
    return {kind, worst_relative_error(is_library ? size : passes == 0 ? kernels::scan_roundings : passes, size)};
  }

  [[nodiscard]] std::span<T> host_input(Fixture& fixture) const {
    return fixture.input(size, [own = recipe](std::size_t i) { return own.template element<T>(i); });
  }
};

template <class T>
[[nodiscard]] Fault fault_in(const Mismatch<T>& wrong) {
  if (wrong.index == no_mismatch) return std::nullopt;
  return fmt::format("element {} is {}, not {}", wrong.index, wrong.found, wrong.expected);
}

/// Takes the maker `typed(T{})` for each type. Wrapping sums have the same bits with or without a sign.
template <class Typed>
[[nodiscard]] MakeBenchmark for_each_type(Typed typed) {
  return by_type({{"int32", typed(std::uint32_t{})}, {"int64", typed(std::uint64_t{})}, {"float", typed(0.0F)}});
}

}  // namespace weft::workloads::scan
