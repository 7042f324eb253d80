#include <weft/kernels/render.hpp>

#include "kernels/render/hard_scenes.hpp"
#include "support/instruction_sets.hpp"

#include <weft/kernels/detail/textbook.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace weft::kernels::render {
namespace {

using weft::testing::hard_scenes;
using weft::testing::HardScene;

std::vector<float> tiled(const HardScene& scene, InstructionSet set) {
  std::vector<std::uint64_t> bins(bin_words(scene.circles.size(), scene.extent), ~std::uint64_t{0});
  for (std::size_t part = 0; part < bin_parts(scene.circles.size()); ++part) {
    bin_circles(scene.circles, scene.extent, part, bins, set);
  }
  std::vector<float> image(scene.extent.floats(), NAN);
  for (int tile = 0; tile < tile_grid(scene.extent).count(); ++tile) {
    draw_tile(scene.circles, scene.extent, bins, tile, image, set);
  }
  return image;
}

TEST(RenderKernels, CirclesBlendInListOrderOverWhite) {
  const std::vector<Circle> circles{{0.5F, 0.5F, 1, 0.5F, 1, 0, 0}, {0.5F, 0.5F, 1, 0.25F, 0, 1, 0}};
  std::vector<float> pixel(3, 1);
  draw_in_order(circles, {1, 1}, {0, 1}, pixel);
  EXPECT_EQ(pixel, (std::vector{0.75F, 0.625F, 0.375F}));
}

TEST(RenderKernels, AFadeGrowsWithTheSquareOfTheDistance) {
  const std::vector<Circle> circles{{0.125F, 0.5F, 0.5F, 0.5F, 0, 0, 0, 0.5F}};
  std::vector<float> row(4 * channels, 1);
  draw_in_order(circles, {4, 1}, {0, 1}, row);
  EXPECT_EQ((std::vector{row[0], row[3], row[6], row[9]}), (std::vector{0.5F, 0.5625F, 0.75F, 1.0F}));
}

TEST(RenderKernels, ACentreExactlyOnTheEdgeIsCovered) {
  // The twelve pixels at distance 5 make the difference between 69 and 81.
  const auto covered = [](float radius) {
    const HardScene scene{"", {128, 128}, {{59.5F / 128, 68.5F / 128, radius, 1, 0, 0, 0}}};
    const std::vector<float> image = tiled(scene, best_instruction_set());
    EXPECT_TRUE(matches_cpuref(scene, image, 0));
    return std::count(image.begin(), image.end(), 0.0F) / channels;
  };
  EXPECT_EQ(covered(5.0F / 128), 81);
  EXPECT_EQ(covered(std::nextafter(5.0F / 128, 0.0F)), 69);
  EXPECT_EQ(covered(0), 1);
}

// Per-pixel culls nothing, so this shows that the bounding boxes of the serial renderer lose nothing.
TEST(RenderKernels, PerPixelEqualsCpurefExactly) {
  for (const HardScene& scene : hard_scenes()) {
    if (scene.circles.size() > 5000 && scene.extent.floats() > 100) continue;
    std::vector<float> image(scene.extent.floats(), NAN);
    draw_per_pixel(scene.circles, scene.extent, {0, scene.extent.height}, image);
    EXPECT_TRUE(matches_cpuref(scene, image, 0));
  }
}

TEST(RenderKernels, TilesMatchCpurefWithEveryInstructionSet) {
  for (const InstructionSet set : testing::instruction_sets()) {
    for (const HardScene& scene : hard_scenes()) {
      EXPECT_TRUE(matches_cpuref(scene, tiled(scene, set), tolerance)) << to_string(set);
    }
  }
}

TEST(RenderKernels, BinsOfAMillionCirclesOnTheLargestImageAreSmallerThanIt) {
  constexpr Extent extent{max_side, max_side};
  EXPECT_LT(bin_words(1'000'000, extent) * sizeof(std::uint64_t), extent.floats() * sizeof(float) / 40);
}

}  // namespace
}  // namespace weft::kernels::render
