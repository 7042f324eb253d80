#include "kernels/render/hard_scenes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <random>

namespace weft::testing {
namespace {

using kernels::render::Circle;
using kernels::render::Extent;

class SceneMaker {
 public:
  std::vector<HardScene> make() {
    add("empty", {70, 33}, 0, [&] { return disc(0, 0, 0); });
    add_sizes_and_counts();
    add_alphas();
    add_outliers();
    add_fades();
    for (const Extent extent : {Extent{128, 128}, Extent{131, 97}, Extent{1500, 3}}) {
      for (const std::size_t count : {30, 60, 300}) add_edges(extent, count);
    }
    add_bright_colours();
    return std::move(scenes_);
  }

 private:
  float between(float low, float high) { return std::uniform_real_distribution(low, high)(engine_); }
  int below(int limit) { return std::uniform_int_distribution(0, limit - 1)(engine_); }
  static float centre(int index, int side) { return (static_cast<float>(index) + 0.5F) / static_cast<float>(side); }

  Circle disc(float x, float y, float radius, float alpha = 0.5F) {
    return {x, y, radius, alpha, between(0, 1), between(0, 1), between(0, 1)};
  }
  Circle anywhere(float most_radius, float alpha) {
    return disc(between(-0.2F, 1.2F), between(-0.2F, 1.2F), between(0, most_radius), alpha);
  }

  template <class Make>
  void add(const std::string& name, Extent extent, std::size_t count, Make make) {
    std::vector<Circle> circles(count);
    std::generate(circles.begin(), circles.end(), make);
    scenes_.push_back({name + ", " + std::to_string(count) + " circles, " + std::to_string(extent.width) + "x" +
                           std::to_string(extent.height),
                       extent, std::move(circles)});
  }

  void add_sizes_and_counts() {
    for (const Extent extent :
         {Extent{1, 1}, {31, 33}, {65, 63}, {44, 38}, {1057, 34}, {5, 1100}, {16384, 1}, {1, 16384}}) {
      for (const std::size_t count : {9, 300}) {
        add("odd size", extent, count, [&] { return anywhere(0.25F, between(0, 1)); });
      }
    }
    // Sparse enough that every circle shows, at counts around a word, a batch, a part and a stretch of the bins.
    for (const std::size_t count : {1, 32, 33, 64, 255, 256, 257, 512, 513, 4097, 32768, 32769, 70001}) {
      const float radius = 1.5F / std::sqrt(static_cast<float>(count));
      add("sparse", {75, 66}, count, [&] { return anywhere(radius, between(0.1F, 0.6F)); });
    }
    add("one tile", {130, 70}, 2000, [&] { return disc(between(0.3F, 0.4F), between(0.1F, 0.3F), 0.02F); });
    // Hidden in the middle and open at the rim, where rare circles must still show however deep they lie.
    add("a heap", {70, 45}, 6000, [&] {
      return below(100) == 0 ? anywhere(0.04F, 0.9F) : disc(between(0.3F, 0.6F), between(0.3F, 0.7F), between(0, 0.2F));
    });
  }

  void add_alphas() {
    add("deep", {97, 70}, 3000, [&] { return anywhere(0.5F, 0.5F); });
    add("deep, any alpha", {97, 70}, 3000, [&] { return anywhere(0.5F, between(0, 1)); });
    add("clear or opaque", {70, 40}, 600, [&] { return anywhere(0.3F, static_cast<float>(below(2))); });
    add("alpha 0.02", {40, 40}, 3000, [&] { return anywhere(1, 0.02F); });
    add("a few faint", {70, 40}, 100, [&] { return anywhere(0.5F, between(0, 0.02F)); });
    add("all cover all", {40, 33}, 40000, [&] { return disc(0.5F, 0.5F, 2); });
    add("black, least alpha that may stop", {9, 9}, 2000, [] { return Circle{0.5F, 0.5F, 2, 1.0F / 64, 0, 0, 0}; });
    // Blended last to first, these round to an image well outside the tolerance.
    add("faint", {3, 2}, 34000, [] { return Circle{0.5F, 0.5F, 2, 2e-8F, 0.9F, 1, 0.7F}; });
    add("faint, random", {35, 9}, 1500, [&] { return anywhere(0.6F, between(0, 0.01F)); });
  }

  void add_outliers() {
    add("radius zero", {67, 35}, 300, [&] { return disc(centre(below(67), 67), centre(below(35), 35), 0); });
    add("off the image", {67, 35}, 300, [&] { return disc(between(-3, 4), between(-3, 4), between(0, 0.6F)); });
    constexpr float most = std::numeric_limits<float>::max();
    constexpr std::array places{-most, -1e20F, -1e10F, 0.5F, 1e10F, 1e20F, most};
    constexpr std::array radii{0.0F, 1e-30F, 1e10F, 1e19F, 2e19F, most};
    add("huge", {67, 35}, 300, [&] { return disc(places[below(7)], places[below(7)], radii[below(6)], 0.02F); });
    add("far and grazing", {131, 70}, 300, [&] {
      const float distance = std::exp2(between(1, 23));
      return disc(-distance, between(0, 1), distance + between(0, 1), 0.02F);
    });
  }

  void add_fades() {
    const auto fading = [&](const Circle& plain) {
      Circle circle = plain;
      circle.fade = below(2) == 0 ? 1 : between(0, 1);
      return circle;
    };
    for (const std::size_t count : {20, 200, 2000}) {
      add("fading", {100, 70}, count, [&] { return fading(anywhere(0.3F, between(0, 1))); });
    }
    add("a few fading", {131, 70}, 3000, [&] {
      const Circle circle = anywhere(0.1F, 0.5F);
      return below(200) == 0 ? fading(circle) : circle;
    });
    constexpr std::array radii{0.0F, 1e-30F, 1e-21F, 2e-19F, 1e19F, 2e19F};
    for (const std::size_t count : {30, 300}) {
      add("fading, tiny and huge", {67, 35}, count, [&] {
        return fading(
            disc(below(4) == 0 ? 1e20F : centre(below(67), 67), centre(below(35), 35), radii[below(6)], 0.1F));
      });
    }
  }

  void add_bright_colours() {
    for (const std::size_t count : {20, 1500}) {
      for (const float alpha : {0.5F, 1.0F / 64, 0.005F}) {
        add("brighter than white", {35, 20}, count, [&] {
          return Circle{between(0, 1), between(0, 1), between(0, 2), alpha, 2, between(1, 2), between(0, 2)};
        });
      }
    }
    // The brightest colour, just where the tile stops.
    add("bright beneath black", {9, 9}, 54, [i = 0]() mutable {
      const float colour = i++ < 40 ? 2 : 0;
      return Circle{0.5F, 0.5F, 2, 0.5F, colour, colour, colour};
    });
  }

  /// Circles through a pixel's centre, to within one rounding either way. Half just reach a patch's outermost pixel.
  void add_edges(Extent extent, std::size_t count) {
    add("on the edge", extent, count, [&] {
      const auto near_border = [&](int side) { return centre(std::max(below(side) / 16 * 16 - below(2), 0), side); };
      const float x = near_border(extent.width);
      const float y = near_border(extent.height);
      const int kind = below(4);
      Circle circle = disc(x + (kind == 0 ? 0 : between(-0.1F, 0.1F)), y + (kind == 1 ? 0 : between(-0.1F, 0.1F)), 0);
      const float radius = std::hypot(x - circle.x, y - circle.y);
      circle.radius = std::nextafter(radius, std::array{0.0F, radius, radius, 1.0F}[below(4)]);
      circle.alpha = 0.1F;
      return circle;
    });
  }

  std::mt19937 engine_{7};
  std::vector<HardScene> scenes_;
};

}  // namespace

const std::vector<HardScene>& hard_scenes() {
  static const std::vector<HardScene> scenes = SceneMaker().make();
  return scenes;
}

::testing::AssertionResult matches_cpuref(const HardScene& scene, std::span<const float> image, float tolerance) {
  std::vector<float> expected(scene.extent.floats(), 1);
  draw_in_order(scene.circles, scene.extent, {0, scene.extent.height}, expected);
  std::vector<std::size_t> wrong;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (!(std::abs(image[i] - expected[i]) <= tolerance)) wrong.push_back(i);
  }
  if (wrong.empty()) return ::testing::AssertionSuccess();
  auto failure = ::testing::AssertionFailure();
  failure << scene.name << ": " << wrong.size() << " of " << expected.size() << " values are wrong";
  for (const std::size_t i : {wrong.front(), wrong[wrong.size() / 2], wrong.back()}) {
    failure << "\n  x " << i / 3 % scene.extent.width << ", y " << i / 3 / scene.extent.width << ", channel " << i % 3
            << ": " << image[i] << " for " << expected[i];
  }
  return failure;
}

}  // namespace weft::testing
