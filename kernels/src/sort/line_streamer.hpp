#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::kernels {

/// Copies whole cache lines past the cache. The stores are left unfenced.
using LineStreamer = void(const std::uint32_t* from, std::size_t words, std::uint32_t* to);

/// The one for this processor.
[[nodiscard]] LineStreamer* line_streamer() noexcept;

}  // namespace weft::kernels
