#pragma once

#include <cstdint>

namespace weft::detail {

/// How many entries this thread has visited in the runtime's searches. Tests read it to show that a cost follows the
/// work, which a clock could not do reliably.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local std::uint64_t search_steps = 0;

inline void count_step() noexcept { ++search_steps; }

}  // namespace weft::detail
