#include "render/bench/benchmark_input.hpp"

#include "interface/errors.hpp"
#include "support/cpu_peer.hpp"

#include <algorithm>
#include <utility>

namespace weft::workloads::render {

std::vector<SceneTest> scene_tests() {
  std::vector<SceneTest> tests;
  for (const Scene& scene : scenes()) tests.push_back({"render_" + std::string(scene.name), &scene});
  tests.push_back({"render_tiles", &find_scene("rand10k"), true});
  return tests;
}

BenchmarkInput make_input(const SceneTest& test, const Case& wanted) {
  using kernels::render::max_side;
  if (wanted.size < 1 || wanted.size > max_side) {
    throw InputError("--size of " + test.name + " is the image's side, from 1 to " + std::to_string(max_side) +
                     ", not " + std::to_string(wanted.size));
  }
  const auto side = static_cast<int>(wanted.size);
  const Plan plan{.extent = {side, side},
                  .method = parse_method(wanted.algorithm),
                  .tile_jobs = test.has_job_for_every_tile ? job_for_every_tile : read_tile_jobs(wanted.arguments)};
  return {test.scene->make(wanted.seed, wanted.quick ? test.scene->quick_thinning : 1), plan};
}

void draw_in_bands(std::span<const Circle> circles, const CpuPeer& peer, Image& image) {
  // Each band reads every circle, so there are only enough to even out the threads' loads.
  const auto height = static_cast<std::size_t>(image.extent().height);
  const std::size_t bands = std::min(peer.threads() == 1 ? 1 : 2 * peer.threads(), height);
  peer.for_ranges(bands, [&](std::size_t begin, std::size_t end) {
    const Range rows{static_cast<int>(begin * height / bands), static_cast<int>(end * height / bands)};
    draw_cpuref(circles, image.extent(), rows, image.rows(rows));
  });
}

std::optional<std::string> ImageChecker::check(std::span<const Circle> circles, const Image& image) {
  if (!expected_) {
    Image expected(image.extent());
    draw_in_bands(circles, CpuPeer(Variant::spawn, threads_), expected);
    expected_ = std::move(expected);
  }
  return first_difference(image, {0, image.extent().height}, expected_->floats());
}

}  // namespace weft::workloads::render
