#pragma once

#include <cstdint>

namespace weft::kernels {

/// How a CPU kernel writes its result.
enum class Stores : std::uint8_t {
  cached,
  /// Past the cache, which spares reading the result's lines first. They are fenced before the function returns.
  streaming,
};

}  // namespace weft::kernels
