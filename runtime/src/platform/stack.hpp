#pragma once

namespace weft::detail {

/// Whether the calling thread has used more than half of the stack that it is on. False on a stack that the program
/// has switched to by itself.
[[nodiscard]] bool stack_is_low() noexcept;

/// Calls `call(argument)` on this thread with a stack of its own. False, with no call, if there is no memory for one.
[[nodiscard]] bool call_on_new_stack(void (*call)(void*) noexcept, void* argument) noexcept;

}  // namespace weft::detail
