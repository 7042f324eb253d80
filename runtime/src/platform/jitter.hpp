#pragma once

namespace weft::detail {

#ifdef WEFT_JITTER
/// Marks a step of a concurrent protocol. The stress test's build of the runtime delays threads here at random.
void jitter() noexcept;
#else
inline void jitter() noexcept {}
#endif

}  // namespace weft::detail
