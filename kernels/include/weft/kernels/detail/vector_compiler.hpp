#pragma once

#include <string_view>

namespace weft::kernels {

/// What saxpy's vector kernel was compiled with, such as "ISPC 1.17.0", or that Highway stands in.
[[nodiscard]] std::string_view vector_compiler() noexcept;

}  // namespace weft::kernels
