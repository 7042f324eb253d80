#pragma once

// What the sorts on both devices share: a plan's steps become a chain of launches.

#include <weft/kernels/sort.hpp>
#include <weft/launch_options.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

namespace weft::workloads::sorting {

template <class Key>
inline constexpr kernels::KeyType key_type = std::is_floating_point_v<Key> ? kernels::KeyType::float32
                                             : std::is_signed_v<Key>       ? kernels::KeyType::int32
                                                                           : kernels::KeyType::uint32;

template <class Key>
kernels::SortJob job_for(std::span<const Key> keys, std::span<Key> sorted_keys,
                         std::span<const std::uint32_t> values = {}, std::span<std::uint32_t> sorted_values = {}) {
  return {.keys = {reinterpret_cast<const std::uint32_t*>(keys.data()), keys.size()},
          .sorted_keys = {reinterpret_cast<std::uint32_t*>(sorted_keys.data()), sorted_keys.size()},
          .values = values,
          .sorted_values = sorted_values,
          .type = key_type<Key>};
}

/// A job with no values is a sort of keys alone, which `sort_by_key` must not take it for.
void require_values(std::size_t keys, std::size_t values);

/// Every launch that uses scratch holds a share of it.
using Scratch = std::shared_ptr<std::byte>;

/// The options of a sort's launches. Each comes after the last, and the first after the caller's.
class Chain {
 public:
  Chain(const kernels::SortJob& job, std::span<const std::byte> scratch, LaunchOptions options)
      : prefix_(options.name.empty() ? "" : options.name + ": "), options_(std::move(options)) {
    options_.reads.insert(options_.reads.end(), {job.keys, job.values});
    options_.writes.insert(options_.writes.end(), {job.sorted_keys, job.sorted_values, scratch});
  }

  [[nodiscard]] std::string name(const std::string& step) const { return prefix_ + step; }

  [[nodiscard]] const LaunchOptions& next(const std::string& step) {
    options_.name = name(step);
    return options_;
  }

  void add(const Launch& launch) { options_.after = {launch}; }
  /// At least one has been added.
  [[nodiscard]] Launch last() const { return *options_.after.begin(); }

 private:
  std::string prefix_;
  LaunchOptions options_;
};

}  // namespace weft::workloads::sorting
