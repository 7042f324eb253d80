#pragma once

#include "compaction/bench/problem.hpp"
#include "support/cpu_peer.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_scan.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace weft::workloads::compaction {

/// Selects as the peer's users would: with oneTBB's `parallel_scan`, or else in a part for each thread, which the peer
/// first counts and then copies. One part is just a plain loop. Returns the count.
template <bool PicksRepeats>
std::size_t peer_select(const CpuPeer& peer, std::span<const Element> input, Element* output) {
  const std::size_t size = input.size() - (PicksRepeats && !input.empty() ? 1 : 0);
  const auto picks = [input](std::size_t i) { return PicksRepeats ? input[i] == input[i + 1] : input[i] != 0; };
  const auto count = [=](std::size_t begin, std::size_t end) {
    std::size_t picked = 0;
    for (std::size_t i = begin; i < end; ++i) picked += picks(i) ? 1 : 0;
    return picked;
  };
  // Half the branches on this data would be mispredicted, so it writes every candidate up to the last one picked.
  const auto copy = [=](std::size_t begin, std::size_t end, std::size_t place) {
    while (end > begin && !picks(end - 1)) --end;
    for (std::size_t i = begin; i < end; ++i) {
      const bool is_picked = picks(i);
      output[place] = PicksRepeats ? static_cast<Element>(i) : input[i];
      place += is_picked ? 1 : 0;
    }
    return place;
  };

  std::size_t total = 0;
  if (peer.is_tbb()) {
    using Range = tbb::blocked_range<std::size_t>;
    const auto body = [&](const Range& range, std::size_t before, bool is_final) {
      return is_final ? copy(range.begin(), range.end(), before) : before + count(range.begin(), range.end());
    };
    peer.in_arena([&] { total = tbb::parallel_scan(Range(0, size), std::size_t{0}, body, std::plus<>()); });
    return total;
  }
  const std::size_t parts = peer.threads();
  const auto start = [step = (size + parts - 1) / parts, size](std::size_t part) {
    return std::min(size, part * step);
  };
  std::vector<std::size_t> before(parts);
  peer.for_ranges(parts - 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t part = begin; part < end; ++part) before[part + 1] = count(start(part), start(part + 1));
  });
  std::inclusive_scan(before.begin(), before.end(), before.begin());
  peer.for_ranges(parts, [&](std::size_t begin, std::size_t end) {
    if (begin == end) return;
    const std::size_t after = copy(start(begin), start(end), before[begin]);
    if (end == parts) total = after;
  });
  return total;
}

}  // namespace weft::workloads::compaction
