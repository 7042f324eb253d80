#pragma once

#include "interface/benchmark.hpp"
#include "render/bench/image.hpp"
#include "render/bench/plan.hpp"
#include "render/bench/scenes.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace weft::workloads {
class CpuPeer;
}

namespace weft::workloads::render {

/// What a test of `weft run` draws.
struct SceneTest {
  std::string name;
  const Scene* scene;
  bool has_job_for_every_tile = false;
};

[[nodiscard]] std::vector<SceneTest> scene_tests();

struct BenchmarkInput {
  Scenery scenery;
  Plan plan;
};

/// Throws an InputError for a size or an option out of range.
[[nodiscard]] BenchmarkInput make_input(const SceneTest& test, const Case& wanted);

/// The serial renderer over bands of rows, which `peer` shares out.
void draw_in_bands(std::span<const Circle> circles, const CpuPeer& peer, Image& image);

/// Compares images of one scene with `cpuref`'s, which it draws once, without weft.
class ImageChecker {
 public:
  explicit ImageChecker(std::size_t threads) : threads_(threads) {}

  [[nodiscard]] std::optional<std::string> check(std::span<const Circle> circles, const Image& image);

 private:
  std::size_t threads_;
  std::optional<Image> expected_;
};

}  // namespace weft::workloads::render
