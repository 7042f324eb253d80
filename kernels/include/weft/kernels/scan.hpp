#pragma once

#include <weft/kernels/instruction_set.hpp>
#include <weft/kernels/stores.hpp>

#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>

namespace weft::kernels {

/// Whether an element counts towards its own prefix sum.
enum class ScanKind : std::uint8_t { exclusive, inclusive };

/// Integer sums wrap. So a signed array is scanned as the unsigned array at the same address, with the same bits.
template <class T>
concept Scannable = std::same_as<T, std::uint32_t> || std::same_as<T, std::uint64_t> || std::same_as<T, float> ||
                    std::same_as<T, double>;

/// What carries a sum from block to block. For floats it is double, so that the error does not grow with the size.
template <Scannable T>
using ScanSum = std::conditional_t<std::is_floating_point_v<T>, double, T>;

/// What `scan_block` computes, and how.
struct BlockScanOptions {
  ScanKind kind = ScanKind::exclusive;
  Stores stores = Stores::cached;
  /// At most `best_instruction_set()`.
  InstructionSet instruction_set = best_instruction_set();
};

/// The sum of `input`, which it leaves in the cache for `scan_block`.
template <Scannable T>
[[nodiscard]] ScanSum<T> sum_block(std::span<const T> input, InstructionSet set = best_instruction_set()) noexcept;

/// Writes the prefix sums of `input`, counted on from `before`, and returns `before` plus all of `input`.
/// Throws `std::invalid_argument` unless `output` is `input` itself, or as long and apart from it.
template <Scannable T>
ScanSum<T> scan_block(std::span<const std::type_identity_t<T>> input, std::span<T> output, ScanSum<T> before,
                      const BlockScanOptions& options = {});

}  // namespace weft::kernels
