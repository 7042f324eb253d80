#pragma once

#include "execution/lane.hpp"

namespace weft::detail {

/// Returns once `target` has ended, and rethrows its failure. Meanwhile the caller runs `target` and its prerequisites.
void wait_for(Lane& lane, Node& target);

/// Marks `failure` as reported and rethrows it.
[[noreturn]] void rethrow(Lane& lane, const FailureRef& failure);

}  // namespace weft::detail
