#pragma once

#include <weft/kernels/render.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::workloads::render {

using kernels::render::Circle;

struct Scene {
  std::string_view name;
  std::string_view summary;
  /// The same circles for the same seed on every platform. A random scene has its counts divided by `thinning`.
  std::vector<Circle> (*make)(std::uint64_t seed, std::size_t thinning);
  std::size_t quick_thinning = 1;
};

[[nodiscard]] std::span<const Scene> scenes();
/// Such as "rgb, pattern, ...".
[[nodiscard]] std::string scene_names();
/// Throws an InputError that lists the scenes if there is none of that name.
[[nodiscard]] const Scene& find_scene(std::string_view name);

}  // namespace weft::workloads::render
