#pragma once

#include <weft/kernels/render.hpp>

#include <gtest/gtest.h>

#include <span>
#include <string>
#include <vector>

namespace weft::testing {

struct HardScene {
  std::string name;
  kernels::render::Extent extent;
  std::vector<kernels::render::Circle> circles;
};

/// Seeded scenes at the corners of the renderer's definition and of its bins, each small enough for a sanitizer.
[[nodiscard]] const std::vector<HardScene>& hard_scenes();

/// Whether `image` is within `tolerance` of the serial renderer's. A failure says where, and how widely.
[[nodiscard]] ::testing::AssertionResult matches_cpuref(const HardScene& scene, std::span<const float> image,
                                                        float tolerance);

}  // namespace weft::testing
