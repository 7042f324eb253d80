#pragma once

#include "lane.hpp"

#include <cstdint>

namespace weft::detail {

/// Whether a launch of an epoch up to `epoch_limit` is ready or has units left.
[[nodiscard]] bool has_work(Lane& lane, std::uint64_t epoch_limit);

/// Runs some of that work, if there is any.
bool help_any(Lane& lane, std::uint64_t epoch_limit);

/// Returns once the closed epoch `epoch` has drained, running work of the epochs up to `epoch_limit` meanwhile.
void help_until_drained(Lane& lane, std::uint64_t epoch, std::uint64_t epoch_limit);

/// TaskSystem::sync.
void sync_all(Lane& lane);

}  // namespace weft::detail
