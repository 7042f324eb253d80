#pragma once

// Ascending radix sorts on the CPU. Among floats -0 comes before +0, and every NaN after infinity; no key's bits
// change.
//
// Each call returns at once, with a launch that ends when the result is there. Its first launch waits for
// `options.after`, and the arrays must live until the last has ended. An output is as long as its input, and is either
// that input itself or apart from all the other arrays; anything else is `std::invalid_argument`. The call allocates
// scratch as large as the input, which goes when the returned launch ends.

#include <weft/task_system.hpp>

#include <concepts>
#include <cstdint>
#include <source_location>
#include <span>
#include <type_traits>

namespace weft::workloads {

/// What can be sorted.
template <class Key>
concept SortKey = std::same_as<Key, std::uint32_t> || std::same_as<Key, std::int32_t> || std::same_as<Key, float>;

/// Writes `keys` to `sorted` in ascending order.
template <SortKey Key>
Launch sort(TaskSystem& tasks, std::span<const std::type_identity_t<Key>> keys, std::span<Key> sorted,
            const LaunchOptions& options = {}, std::source_location where = std::source_location::current());

/// Each value, such as an index, moves with its key. Those of equal keys keep their order.
template <SortKey Key>
Launch sort_by_key(TaskSystem& tasks, std::span<const std::type_identity_t<Key>> keys, std::span<Key> sorted_keys,
                   std::span<const std::uint32_t> values, std::span<std::uint32_t> sorted_values,
                   const LaunchOptions& options = {}, std::source_location where = std::source_location::current());

/// A faster sort for keys below 2^`key_bits`, where `key_bits` is 1 to 32. A larger key fails the sort with
/// `std::invalid_argument`, and a sort in place then still holds every key.
Launch sort_narrow(TaskSystem& tasks, std::span<const std::uint32_t> keys, std::span<std::uint32_t> sorted,
                   unsigned key_bits, const LaunchOptions& options = {},
                   std::source_location where = std::source_location::current());

}  // namespace weft::workloads
