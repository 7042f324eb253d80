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
  Phase phase(Interval turns_a_frame) { return {bits(), static_cast<std::uint32_t>((*this)(turns_a_frame) * 0x1p32F)}; }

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

Drift::Offset offset(float x, float y) {
  return {static_cast<std::int32_t>(x * Drift::side), static_cast<std::int32_t>(y * Drift::side)};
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
    scenery.circles.push_back({0, 0, 0.004F * nearness, std::min(2 * nearness, 0.9F), 0.92F, 0.96F, 1, 1});
    scenery.drifts.push_back({.vertical = draw.phase({0.002F * nearness, 0.003F * nearness}),
                              .sideways = draw.phase({0.0003F * nearness, 0.0008F * nearness}),
                              .swing = draw.phase({0.005F, 0.015F}),
                              .reach = offset(0.002F * nearness, 0)});
  }
  scenery.place(0, count, 0);
  return scenery;
}

Circle tinted(const Circle& plain, std::size_t hue, float brightness) {
  constexpr std::array<std::array<float, 3>, 7> hues{{{1, 0.25F, 0.2F},
                                                      {1, 0.8F, 0.2F},
                                                      {0.2F, 0.6F, 1},
                                                      {0.3F, 0.9F, 0.4F},
                                                      {1, 0.35F, 0.8F},
                                                      {0.3F, 0.9F, 0.9F},
                                                      {1, 0.55F, 0.15F}}};
  const auto [red, green, blue] = hues.at(hue % hues.size());
  Circle circle = plain;
  circle.red = red * brightness;
  circle.green = green * brightness;
  circle.blue = blue * brightness;
  return circle;
}

/// Balls from far to near, each a shadow on the floor, a dark disc, a lit side and a glint that move together.
Scenery balls(std::uint64_t seed, std::size_t /*thinning*/) {
  Scenery scenery{.circles = {{0.5F, 0.5F, 1, 1, 0.16F, 0.2F, 0.3F},
                              {0.5F, 0.4F, 0.9F, 0.7F, 0.5F, 0.6F, 0.75F, 1},
                              {0.5F, -49.7F, 50, 1, 0.8F, 0.76F, 0.68F}}};
  Dice draw(seed);
  constexpr std::size_t count = 48;
  for (std::size_t i = 0; i < count; ++i) {
    const float nearness = static_cast<float>(i) / 64;
    const float radius = draw({0.016F + nearness / 32, 0.024F + nearness / 16});
    const float height = draw({0.15F, 0.62F});
    const float pace = 0.0075F / std::sqrt(height);  // All fall alike.
    Drift path{
        .motion = Motion::ball, .vertical = draw.phase({pace, pace}), .sideways = draw.phase({0.0004F, 0.0016F})};
    const auto add = [&](Circle circle, float bounce) {
      path.reach = offset(1 - 2 * radius, bounce);
      path.origin = offset(radius + circle.x, 0.27F - nearness / 4 + radius + circle.y);
      scenery.circles.push_back(circle);
      scenery.drifts.push_back(path);
    };
    add({0, -radius / 2, radius, 0.3F, 0, 0, 0, 1}, 0);
    add(tinted({0, 0, radius, 1, 0, 0, 0}, i, 0.55F), height);
    add(tinted({-radius / 8, radius / 8, radius * 0.8125F, 1, 0, 0, 0, 1}, i, 1), height);
    add({-radius * 0.375F, radius * 0.375F, radius / 4, 0.9F, 1, 1, 1, 1}, height);
  }
  scenery.place(0, scenery.drifts.size(), 0);
  return scenery;
}

/// Rockets that burst into spheres of sparks. A spark's trail is smaller ones that follow it a moment later.
Scenery fireworks(std::uint64_t seed, std::size_t thinning) {
  Scenery scenery{
      .circles = {{0.5F, 0.5F, 1, 1, 0.01F, 0.01F, 0.04F}, {0.5F, -0.9F, 1.4F, 0.7F, 0.25F, 0.15F, 0.35F, 1}}};
  Dice draw(seed);
  constexpr std::uint32_t trail = 10;
  for (std::size_t rocket = 0; rocket < 9; ++rocket) {
    Drift spark{.motion = Motion::spark,
                .vertical = draw.phase({0.004F, 0.006F}),
                .sideways = draw.phase({0.3F, 0.45F}),
                .swing = draw.phase({0.55F, 0.7F})};
    const std::uint32_t start = spark.vertical.start | 1U << 29;  // So that no trail begins in the turn before.
    const float size = draw({0.12F, 0.22F});
    for (std::size_t sparks = 0; sparks < 160 / thinning;) {
      const std::array<double, 3> way{draw({-1, 1}), draw({-1, 1}), draw({-1, 1})};
      const auto length = static_cast<float>(std::sqrt(way[0] * way[0] + way[1] * way[1] + way[2] * way[2]));
      if (length > 1 || length < 0.1F) continue;
      spark.reach = offset(static_cast<float>(way[0]) / length * size, static_cast<float>(way[1]) / length * size);
      for (std::uint32_t lag = trail; lag-- != 0;) {
        spark.vertical.start = start - lag * (spark.vertical.step / 4 * 5);
        const float share = 1 - static_cast<float>(lag) / 16;
        scenery.circles.push_back(tinted({0, 0, share * share / 200, 1, 0, 0, 0, 1}, rocket, lag == 0 ? 2 : share));
        scenery.drifts.push_back(spark);
      }
      ++sparks;
    }
  }
  scenery.place(0, scenery.drifts.size(), 0);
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
    Scene{"balls", "48 bouncing balls", balls},
    Scene{"fireworks", "nine rockets that burst into 14,400 sparks", fireworks, 4},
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
