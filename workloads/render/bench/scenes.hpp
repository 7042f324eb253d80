#pragma once

#include "render/bench/drift.hpp"

#include <weft/kernels/render.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::workloads::render {

using kernels::render::Circle;

inline constexpr float usual_alpha = 0.5F;

/// What there is to draw.
struct Scenery {
  std::vector<Circle> circles;  ///< As in frame 0.
  std::vector<Drift> drifts{};  ///< One for each of the last circles. Those before them stand still.

  /// Puts the circles of these drifts where they are in `frame`.
  void place(std::size_t first_drift, std::size_t end_drift, std::uint32_t frame);
};

struct Scene {
  std::string_view name;
  std::string_view summary;
  /// The same circles for the same seed on every platform. A random scene has its counts divided by `thinning`.
  Scenery (*make)(std::uint64_t seed, std::size_t thinning);
  std::size_t quick_thinning = 1;
};

[[nodiscard]] std::span<const Scene> scenes();
/// Such as "rgb, pattern, ...".
[[nodiscard]] std::string scene_names();
/// Throws an InputError that lists the scenes if there is none of that name.
[[nodiscard]] const Scene& find_scene(std::string_view name);

}  // namespace weft::workloads::render
