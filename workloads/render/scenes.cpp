#include "render/scenes.hpp"

#include "interface/errors.hpp"

#include <array>
#include <initializer_list>
#include <random>

namespace weft::workloads::render {
namespace {

constexpr float alpha = 0.5F;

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
};

std::vector<Circle> scatter(std::initializer_list<Scatter> layers, std::uint64_t seed, std::size_t thinning) {
  // The standard fixes this engine's numbers but not its distributions'. The product is exact in double, so it makes no
  // difference whether the compiler fuses it.
  std::mt19937_64 engine(seed);
  const auto draw = [&](Interval interval) {
    const double fraction = static_cast<double>(static_cast<std::uint32_t>(engine() >> 40)) * 0x1p-24;
    return static_cast<float>(interval.low + fraction * (interval.high - interval.low));
  };
  std::vector<Circle> circles;
  for (const Scatter& layer : layers) {
    const std::size_t count = layer.count / thinning;
    circles.reserve(circles.size() + count);
    for (std::size_t i = 0; i < count; ++i) {
      circles.push_back({draw(layer.x), draw(layer.y), draw(layer.radius), alpha, draw({}), draw({}), draw({})});
    }
  }
  return circles;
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

std::vector<Circle> rgb(std::uint64_t /*seed*/, std::size_t /*thinning*/) {
  return {{0.4F, 0.5F, 0.3F, alpha, 1, 0, 0}, {0.5F, 0.5F, 0.3F, alpha, 0, 1, 0}, {0.6F, 0.5F, 0.3F, alpha, 0, 0, 1}};
}

std::vector<Circle> pattern(std::uint64_t /*seed*/, std::size_t /*thinning*/) {
  constexpr float radius = 1.0F / 32;
  std::vector<Circle> circles;
  add_grid(circles, 16, {radius, radius, radius, alpha, 1, 0, 0});
  add_grid(circles, 31, {0, 0, radius, alpha, 1, 1, 0});
  return circles;
}

template <std::size_t Count>
std::vector<Circle> medium(std::uint64_t seed, std::size_t thinning) {
  return scatter({{Count, {0.02F, 0.08F}}}, seed, thinning);
}

std::vector<Circle> big_and_little(std::uint64_t seed, std::size_t thinning) {
  return scatter({{9000, {0.25F, 0.25F}}, {1000, {0.05F, 0.05F}, {0.05F, 0.15F}, {0.85F, 0.95F}}}, seed, thinning);
}

std::vector<Circle> small(std::uint64_t seed, std::size_t thinning) {
  return scatter({{1'000'000, {0.009F, 0.014F}}}, seed, thinning);
}

std::vector<Circle> micro(std::uint64_t seed, std::size_t thinning) {
  return scatter({{2'000'000, {0.001F, 0.001F}}}, seed, thinning);
}

constexpr std::array all_scenes{
    Scene{"rgb", "three large circles", rgb},
    Scene{"pattern", "two grids of circles", pattern},
    Scene{"rand10k", "10,000 random circles", medium<10'000>, 10},
    Scene{"rand100k", "100,000 random circles", medium<100'000>, 20},
    Scene{"biglittle", "9000 large circles, then 1000 small ones in a corner", big_and_little, 20},
    Scene{"rand1M", "a million small circles", small, 100},
    Scene{"micro2M", "two million tiny circles", micro, 100},
};

}  // namespace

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
