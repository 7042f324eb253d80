#pragma once

namespace weft::detail {

#ifdef WEFT_JITTER
/// Marks a step of a concurrent protocol, where a test may have threads delayed at random.
void jitter() noexcept;
/// Turns the delays on or off for the whole process, and says whether this build has them.
bool set_jitter(bool on) noexcept;
#else
inline void jitter() noexcept {}
inline bool set_jitter(bool /*on*/) noexcept { return false; }
#endif

}  // namespace weft::detail
