#pragma once

#include "graph/node.hpp"
#include "lane.hpp"

namespace weft::detail {

/// Returns once `target` has ended, and rethrows its failure. Meanwhile the caller runs `target` and its prerequisites.
void wait_for(Lane& lane, Node& target);

}  // namespace weft::detail
