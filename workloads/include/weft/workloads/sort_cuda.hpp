#pragma once

// The sorts of <weft/workloads/sort.hpp>, with the same results and rules, for arrays in device memory. The scratch
// comes from the Device's pool, and the call throws `cuda::Error` when the device has too little.

#include <weft/cuda.hpp>
#include <weft/workloads/sort.hpp>

#include <cstdint>
#include <source_location>
#include <span>
#include <type_traits>

namespace weft::workloads {

/// Writes `keys` to `sorted` in ascending order.
template <SortKey Key>
Launch sort(cuda::Device& gpu, std::span<const std::type_identity_t<Key>> keys, std::span<Key> sorted,
            const LaunchOptions& options = {}, std::source_location where = std::source_location::current());

/// Each value, such as an index, moves with its key. Those of equal keys keep their order.
template <SortKey Key>
Launch sort_by_key(cuda::Device& gpu, std::span<const std::type_identity_t<Key>> keys, std::span<Key> sorted_keys,
                   std::span<const std::uint32_t> values, std::span<std::uint32_t> sorted_values,
                   const LaunchOptions& options = {}, std::source_location where = std::source_location::current());

/// `tasks` is the Device's own. One launch runs there, beside the GPU's, to fail the sort if a key is too large.
Launch sort_narrow(TaskSystem& tasks, cuda::Device& gpu, std::span<const std::uint32_t> keys,
                   std::span<std::uint32_t> sorted, unsigned key_bits, const LaunchOptions& options = {},
                   std::source_location where = std::source_location::current());

}  // namespace weft::workloads
