#pragma once

#include "search/searcher.hpp"

#include <cstdint>
#include <functional>
#include <span>

namespace weft::workloads::search {

/// Receives the numbers of matching points, ascending. Calls come one at a time, on any thread.
using HitSink = std::function<void(std::span<const std::uint64_t>)>;

struct Search {
  const Problem& problem;
  Range range;
  HitSink sink;
  /// Called often, on the calling thread, with the share of the work that is done.
  std::function<void(double)> progress{};
};

/// Passes every hit in the range to the sink, and returns how many there were. The workers share one TaskSystem and one
/// version. No launch outlives the call, even one that throws.
std::uint64_t search_in_batches(std::span<const Worker> workers, const Search& search);

inline std::uint64_t search_in_batches(const Worker& worker, const Search& search) {
  return search_in_batches({&worker, 1}, search);
}

}  // namespace weft::workloads::search
