#pragma once

#include <weft/kernels/detail/search.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace weft::workloads::search {

using kernels::search::Range;
using kernels::search::Tally;

/// A range of points that one worker searches.
struct Batch {
  std::uint64_t number = 0;
  Range points;
};

/// What the search of a batch found.
struct Findings {
  std::vector<std::uint64_t> hits;  ///< All those below `end`, ascending.
  std::uint64_t end = 0;            ///< The batch's end, unless its hits overfilled the buffer.
};

[[nodiscard]] inline Findings decode_buffer(Range batch, std::span<const std::uint64_t> buffer, Tally tally) {
  const auto stored = buffer.first(std::min<std::uint64_t>(buffer.size(), tally.offered));
  Findings findings{{stored.begin(), stored.end()}, std::min(batch.end, tally.first_dropped)};
  std::erase_if(findings.hits, [&](std::uint64_t hit) { return hit >= findings.end; });
  std::ranges::sort(findings.hits);
  return findings;
}

/// `flags` begins with a byte for each point of the batch.
[[nodiscard]] inline Findings decode_flags(Range batch, const std::uint8_t* flags, std::size_t most_hits) {
  Findings findings{{}, batch.end};
  for (std::uint64_t point = batch.begin; point < batch.end; ++point) {
    const void* const flag = std::memchr(flags + (point - batch.begin), 1, batch.end - point);
    if (flag == nullptr) break;
    point = batch.begin + static_cast<std::uint64_t>(static_cast<const std::uint8_t*>(flag) - flags);
    if (findings.hits.size() == most_hits) {
      findings.end = point;
      break;
    }
    findings.hits.push_back(point);
  }
  return findings;
}

}  // namespace weft::workloads::search
