#pragma once

// Prefix sums on the CPU, as a step of your own graph.
//
// Each call schedules the scan after `options.after` and returns at once. Both spans live until the returned launch has
// ended. It throws `std::invalid_argument` unless `output` is `input` itself, or as long and apart from it.

#include <weft/kernels/scan.hpp>
#include <weft/task_system.hpp>

#include <concepts>
#include <cstdint>
#include <source_location>
#include <span>
#include <type_traits>

namespace weft::workloads {

/// `float`, `double`, or a fixed-width integer of 32 or 64 bits, whose sums wrap.
template <class T>
concept Summable = kernels::Scannable<T> || std::same_as<T, std::int32_t> || std::same_as<T, std::int64_t>;

namespace detail {

/// Wrapping sums have the same bits with or without a sign.
template <class T>
auto without_sign(std::span<T> values) noexcept {
  if constexpr (std::is_integral_v<T>) {
    return std::span(reinterpret_cast<std::make_unsigned_t<T>*>(values.data()), values.size());
  } else {
    return values;
  }
}

template <kernels::Scannable T>
Launch launch_scan(TaskSystem& tasks, std::span<const T> input, std::span<T> output, kernels::ScanKind kind,
                   const LaunchOptions& options, std::source_location where);

}  // namespace detail

/// output[i] = input[0] + ... + input[i - 1].
template <Summable T>
Launch exclusive_scan(TaskSystem& tasks, std::span<const std::type_identity_t<T>> input, std::span<T> output,
                      const LaunchOptions& options = {}, std::source_location where = std::source_location::current()) {
  return detail::launch_scan(tasks, detail::without_sign(input), detail::without_sign(output),
                             kernels::ScanKind::exclusive, options, where);
}

/// output[i] = input[0] + ... + input[i].
template <Summable T>
Launch inclusive_scan(TaskSystem& tasks, std::span<const std::type_identity_t<T>> input, std::span<T> output,
                      const LaunchOptions& options = {}, std::source_location where = std::source_location::current()) {
  return detail::launch_scan(tasks, detail::without_sign(input), detail::without_sign(output),
                             kernels::ScanKind::inclusive, options, where);
}

}  // namespace weft::workloads
