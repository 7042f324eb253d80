#pragma once

#include "search/searcher.hpp"

#include <cstdint>
#include <functional>
#include <span>

namespace weft::workloads::search {

/// Receives the numbers of matching points, ascending. Calls come one at a time, on any thread.
using HitSink = std::function<void(std::span<const std::uint64_t>)>;

/// Passes every hit in `range` to `sink`, and returns how many there were. No launch outlives the call, even one that
/// throws.
std::uint64_t search_in_batches(Context& context, Searcher& searcher, const Problem& problem, Range range,
                                Method method, const HitSink& sink);

}  // namespace weft::workloads::search
