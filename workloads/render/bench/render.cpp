#include "interface/registry.hpp"
#include "render/bench/benchmarks.hpp"
#include "render/bench/command.hpp"

#include <utility>

namespace weft::workloads::render {

void add_to(Registry& registry) {
  for (const SceneTest& drawn : scene_tests()) {
    Test test{
        .name = drawn.name, .summary = "Draws " + std::string(drawn.scene->summary), .size_unit = "pixels a side"};
    test.cuda = {.algorithms = {{"tiled"}}, .sizes = {1024}, .quick_sizes = {128}};
    test.cpu = test.cuda;
    if (drawn.has_job_for_every_tile) {
      test.summary += ", with a launch for every tile";
    } else {
      test.options = {tile_jobs_option()};
      test.cuda.algorithms.push_back({.name = "per-pixel", .is_textbook = true});
      test.cpu.algorithms = test.cuda.algorithms;
      test.cpu.algorithms.push_back({.name = "cpuref", .is_textbook = true});
    }
    test.cpu.make = [drawn](const Case& wanted, Context&) { return make_cpu_benchmark(make_input(drawn, wanted)); };
    registry.tests.push_back(std::move(test));
  }
  registry.commands.push_back(render_command());
}

}  // namespace weft::workloads::render
