#pragma once

// `run` and `join`. Their loop lives in a frame of the caller's, and needs no node.

#include "execution/lane.hpp"

#include <weft/launch_options.hpp>

#include <source_location>

namespace weft::detail {

/// Runs a loop of at least one task that has no predecessors left, and rethrows its failure.
void run_blocking(Lane& lane, std::size_t count, Closure closure, const LaunchOptions& options,
                  std::source_location where);

}  // namespace weft::detail
