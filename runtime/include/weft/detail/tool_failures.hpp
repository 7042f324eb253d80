#pragma once

#include <cstddef>

namespace weft::detail {

/// How many traces and dependency checks of this process have stopped early. Each has logged why.
[[nodiscard]] std::size_t tool_failures() noexcept;

}  // namespace weft::detail
