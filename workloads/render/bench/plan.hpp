#pragma once

#include "interface/arguments.hpp"

#include <weft/kernels/render.hpp>

#include <cstdint>
#include <limits>
#include <string_view>

namespace weft::workloads::render {

using kernels::render::Extent;
using kernels::render::Range;

enum class Method : std::uint8_t { tiled, per_pixel, cpuref };

inline constexpr int job_for_every_tile = std::numeric_limits<int>::max();

/// How a frame is to be drawn.
struct Plan {
  Extent extent{};
  Method method = Method::tiled;
  int tile_jobs = 1;  ///< The launches that share the tiles. No more are made than there are tiles.
};

[[nodiscard]] Option tile_jobs_option();

// Each of these throws an InputError for a bad value.

[[nodiscard]] Method parse_method(std::string_view algorithm);
/// Reads "1024" or "1920x1080".
[[nodiscard]] Extent parse_extent(std::string_view text);
[[nodiscard]] int read_tile_jobs(const Arguments& arguments);

}  // namespace weft::workloads::render
