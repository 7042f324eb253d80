#include "render/bench/scenes.hpp"

#include "interface/errors.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <random>
#include <utility>

namespace weft::workloads::render {
namespace {

struct Interval {
  float low = 0;
  float high = 1;
};

/// Circles of random colour, uniform in each interval.
struct Scatter {
  std::size_t count;
  Interval radius;
  Interval x{};
  Interval y{};
  float alpha = usual_alpha;
};

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  // The standard fixes this engine's numbers but not its distributions'. The product is exact in double, so it makes no
  // difference whether the compiler fuses it.
  float operator()(Interval interval) {
    const double fraction = static_cast<double>(bits() >> 8) * 0x1p-24;
    return static_cast<float>(interval.low + fraction * (interval.high - interval.low));
  }
  std::uint32_t bits() { return static_cast<std::uint32_t>(engine_() >> 32); }

 private:
  std::mt19937_64 engine_;
};

Scenery scatter(std::initializer_list<Scatter> layers, std::uint64_t seed, std::size_t thinning) {
  Dice draw(seed);
  std::vector<Circle> circles;
  for (const Scatter& layer : layers) {
    const std::size_t count = layer.count / thinning;
    circles.reserve(circles.size() + count);
    for (std::size_t i = 0; i < count; ++i) {
      circles.push_back({draw(layer.x), draw(layer.y), draw(layer.radius), layer.alpha, draw({}), draw({}), draw({})});
    }
  }
  return {std::move(circles)};
}

void add_grid(std::vector<Circle>& circles, int side, const Circle& first) {
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      Circle& circle = circles.emplace_back(first);
      circle.x += static_cast<float>(column) / 16;
      circle.y += static_cast<float>(row) / 16;
    }
  }
}

Scenery rgb(std::uint64_t /*seed*/, std::size_t /*thinning*/) {
  return {.circles = {{0.4F, 0.5F, 0.3F, usual_alpha, 1, 0, 0},
                      {0.5F, 0.5F, 0.3F, usual_alpha, 0, 1, 0},
                      {0.6F, 0.5F, 0.3F, usual_alpha, 0, 0, 1}}};
}

Scenery pattern(std::uint64_t /*seed*/, std::size_t /*thinning*/) {
  constexpr float radius = 1.0F / 32;
  std::vector<Circle> circles;
  add_grid(circles, 16, {radius, radius, radius, usual_alpha, 1, 0, 0});
  add_grid(circles, 31, {0, 0, radius, usual_alpha, 1, 1, 0});
  return {std::move(circles)};
}

template <std::size_t Count>
Scenery medium(std::uint64_t seed, std::size_t thinning) {
  return scatter({{Count, {0.02F, 0.08F}}}, seed, thinning);
}

Scenery big_and_little(std::uint64_t seed, std::size_t thinning) {
  return scatter({{9000, {0.25F, 0.25F}}, {1000, {0.05F, 0.05F}, {0.05F, 0.15F}, {0.85F, 0.95F}}}, seed, thinning);
}

Scenery small(std::uint64_t seed, std::size_t thinning) {
  return scatter({{1'000'000, {0.009F, 0.014F}}}, seed, thinning);
}

Scenery micro(std::uint64_t seed, std::size_t thinning) {
  return scatter({{2'000'000, {0.001F, 0.001F}}}, seed, thinning);
}

Scenery faint(std::uint64_t seed, std::size_t thinning) {
  return scatter({{.count = 100'000, .radius = {0.02F, 0.08F}, .alpha = 0.02F}}, seed, thinning);
}

/// At 1024 pixels a side, every circle lies within pixels 512 to 543 on both axes.
Scenery one_tile(std::uint64_t seed, std::size_t thinning) {
  constexpr Interval centres{520.0F / 1024, 536.0F / 1024};
  return scatter({{100'000, {2.0F / 1024, 8.0F / 1024}, centres, centres}}, seed, thinning);
}

/// A night sky that pales towards the horizon, then flakes from far to near: ever fewer, larger and faster.
Scenery snow(std::uint64_t seed, std::size_t thinning) {
  Scenery scenery{
      .circles = {{0.5F, 0.5F, 1, 1, 0.02F, 0.03F, 0.1F}, {0.5F, -0.6F, 1.7F, 0.8F, 0.15F, 0.25F, 0.5F, 1}}};
  Dice draw(seed);
  const std::size_t count = 100'000 / thinning;
  for (std::size_t i = 0; i < count; ++i) {
    // The flakes lie evenly in a cone of sight, so their number grows with the square of the distance.
    const float nearness = std::sqrt(1000.0F / static_cast<float>((count - i) * thinning + 40));
    const auto phase = [&](Interval turns_a_frame) {
      return Phase{draw.bits(), static_cast<std::uint32_t>(draw(turns_a_frame) * 0x1p32F)};
    };
    scenery.circles.push_back({0, 0, 0.004F * nearness, std::min(2 * nearness, 0.9F), 0.92F, 0.96F, 1, 1});
    scenery.drifts.push_back({.fall = phase({0.002F * nearness, 0.003F * nearness}),
                              .wind = phase({0.0003F * nearness, 0.0008F * nearness}),
                              .swing = phase({0.005F, 0.015F}),
                              .swing_width = static_cast<std::int32_t>(0.002F * nearness * Drift::side)});
  }
  scenery.place(0, count, 0);
  return scenery;
}

constexpr std::array all_scenes{
    Scene{"rgb", "three large circles", rgb},
    Scene{"pattern", "two grids of circles", pattern},
    Scene{"rand10k", "10,000 random circles", medium<10'000>, 10},
    Scene{"rand100k", "100,000 random circles", medium<100'000>, 20},
    Scene{"biglittle", "9000 large circles, then 1000 small ones in a corner", big_and_little, 20},
    Scene{"rand1M", "a million small circles", small, 100},
    Scene{"micro2M", "two million tiny circles", micro, 100},
    Scene{"faint", "100,000 random circles of alpha 0.02, which hide little", faint, 50},
    Scene{"onetile", "100,000 circles that all lie in one tile", one_tile, 20},
    Scene{"snow", "100,000 flakes that fade from the centre", snow, 20},
};

}  // namespace

void Scenery::place(std::size_t first_drift, std::size_t end_drift, std::uint32_t frame) {
  const std::span<Circle> flakes = std::span(circles).last(drifts.size());
  for (std::size_t i = first_drift; i < end_drift; ++i) drifts[i].place(flakes[i], frame);
}

std::span<const Scene> scenes() { return all_scenes; }

std::string scene_names() {
  std::string names;
  for (const Scene& scene : all_scenes) names.append(names.empty() ? "" : ", ").append(scene.name);
  return names;
}

const Scene& find_scene(std::string_view name) {
  for (const Scene& scene : all_scenes) {
    if (scene.name == name) return scene;
  }
  throw InputError("there is no scene '" + std::string(name) + "'; the scenes are " + scene_names());
}

}  // namespace weft::workloads::render
