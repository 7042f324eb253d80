#pragma once

// Taking a chunk of a loop that another thread has begun: a slice of a Deal, or the back half of a Frame.

#include "execution/lane.hpp"
#include "execution/scope.hpp"

namespace weft::detail {

/// These are `find_work` and `has_work`, for loops alone.
[[nodiscard]] Work steal_chunk(Lane& lane, const Scope& scope) noexcept;
[[nodiscard]] bool has_chunk(Lane& lane, const Scope& scope) noexcept;

/// The same for the likeliest of all: a home slice from the Deal that gave the thread its last.
[[nodiscard]] Work take_next_slice(Lane& lane, const Scope& scope) noexcept;
[[nodiscard]] bool has_next_slice(const Lane& lane) noexcept;

}  // namespace weft::detail
