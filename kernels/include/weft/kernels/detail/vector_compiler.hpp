#pragma once

#include <string_view>

namespace weft::kernels {

/// What the vector kernels were compiled with, such as "ISPC 1.17.0", or that C++ intrinsics stand in.
[[nodiscard]] std::string_view vector_compiler() noexcept;

}  // namespace weft::kernels
