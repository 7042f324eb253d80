#pragma once

#include "sort/bench/problem.hpp"
#include "support/cpu_peer.hpp"
#include "support/timing.hpp"

#include <oneapi/tbb/parallel_sort.h>

#include <algorithm>
#include <functional>
#include <vector>

namespace weft::workloads::sorting {

/// `std::sort` on a part for each thread, which are then merged in pairs, to and fro between `items` and `spare`.
template <class T>
void merge_sort(const CpuPeer& peer, std::vector<T>& items, std::vector<T>& spare) {
  const std::size_t parts = peer.threads();
  const auto start = [&](std::vector<T>& array, std::size_t part) {
    return array.data() + array.size() * std::min(part, parts) / parts;
  };
  peer.for_ranges(parts, [&](std::size_t begin, std::size_t end) {
    for (std::size_t part = begin; part < end; ++part)
      std::sort(start(items, part), start(items, part + 1), std::less<T>());
  });
  for (std::size_t width = 1; width < parts; width *= 2) {
    peer.for_ranges((parts + 2 * width - 1) / (2 * width), [&](std::size_t begin, std::size_t end) {
      for (std::size_t left = begin * 2 * width; left < end * 2 * width; left += 2 * width) {
        T* const middle = start(items, left + width);
        std::merge(start(items, left), middle, middle, start(items, left + 2 * width), start(spare, left));
      }
    });
    items.swap(spare);
  }
}

/// Times oneTBB's `parallel_sort`, or else `merge_sort`.
template <class T>
double timed_sort(const CpuPeer& peer, std::vector<T>& items) {
  if (peer.is_tbb()) {
    return wall_ms([&] { peer.in_arena([&] { tbb::parallel_sort(items.data(), items.data() + items.size()); }); });
  }
  std::vector<T> spare(peer.threads() > 1 ? items.size() : 0);
  return wall_ms([&] { merge_sort(peer, items, spare); });
}

/// Does the job, and returns the time of the sort alone. That works in place on unsigned integers, which compare
/// fastest: the keys' ranks, with each value below its rank if there are values.
inline double peer_sort_ms(const CpuPeer& peer, const kernels::SortJob& job) {
  const std::size_t size = job.keys.size();
  if (job.values.empty()) {
    std::vector<std::uint32_t> ranks(size);
    for (std::size_t i = 0; i < size; ++i) ranks[i] = rank_of(job.keys[i], job.type);
    const double ms = timed_sort(peer, ranks);
    for (std::size_t i = 0; i < size; ++i) job.sorted_keys[i] = key_of(ranks[i], job.type);
    return ms;
  }
  std::vector<std::uint64_t> pairs(size);
  for (std::size_t i = 0; i < size; ++i) pairs[i] = std::uint64_t{rank_of(job.keys[i], job.type)} << 32 | job.values[i];
  const double ms = timed_sort(peer, pairs);
  for (std::size_t i = 0; i < size; ++i) {
    job.sorted_keys[i] = key_of(static_cast<std::uint32_t>(pairs[i] >> 32), job.type);
    job.sorted_values[i] = static_cast<std::uint32_t>(pairs[i]);
  }
  return ms;
}

}  // namespace weft::workloads::sorting
