#include "interface/errors.hpp"
#include "kernels/render/hard_scenes.hpp"
#include "render/bench/cpu_frame.hpp"
#include "render/tile_jobs.hpp"
#include "support/variants.hpp"
#include "workloads/render/driving.hpp"

#include <weft/workloads/render.hpp>

#include <gtest/gtest.h>

#include <algorithm>

namespace weft::workloads::render {
namespace {

TEST(RenderBenchmarks, QuickRowsAreCorrectUnderEveryVariant) {
  for (const Variant variant : weft::testing::all_variants) {
    for (const int threads : {1, 3}) {
      TaskSystem tasks({.variant = variant, .threads = threads});
      Context context{tasks};
      weft::testing::expect_quick_rows_correct(context, 70);
    }
  }
}

TEST(RenderBenchmarks, ASlowReferenceIsAStatedShare) {
  TaskSystem tasks({.variant = Variant::serial});
  Context context{tasks};
  Registry registry = built_in_workloads();
  const Path& path = registry.test("render_rand100k").cpu;
  const auto benchmark = path.make({.algorithm = "tiled", .size = 1024}, context);
  const Reference reference = benchmark->references(Variant::serial).at(0);
  EXPECT_TRUE(reference.is_estimate);
  EXPECT_FALSE(reference.is_checked);
  EXPECT_NE(reference.name.find("of the circles"), std::string::npos) << reference.name;
  EXPECT_GT(reference.run().ms, 0);

  EXPECT_THROW(path.make({.algorithm = "per-pixel", .size = 1024}, context), Unavailable);
  EXPECT_THROW(path.make({.algorithm = "tiled", .size = 0}, context), InputError);
  EXPECT_THROW(path.make({.algorithm = "tiled", .size = 16385}, context), InputError);
}

TEST(RenderFrame, AnyNumberOfJobsDrawsEveryTile) {
  TaskSystem tasks({.threads = 2});
  const weft::testing::HardScene scene{"rand10k", {259, 131}, find_scene("rand10k").make(3, 10).circles};
  for (const int jobs : {1, 2, 7, 15, job_for_every_tile}) {
    CpuFrame frame({scene.circles}, {.extent = scene.extent, .tile_jobs = jobs});
    tasks.wait(frame.draw(tasks, frame.clear(tasks)));
    EXPECT_TRUE(matches_cpuref(scene, frame.image().floats(), kernels::render::tolerance)) << jobs << " jobs";
  }
}

TEST(RenderFrame, AJobDeclaresExactlyThePixelsOfItsTiles) {
  constexpr Extent extent{19, 14};
  constexpr kernels::render::TileGrid grid(extent, 4);
  const std::vector<float> image(extent.floats());
  for (int begin = 0; begin < grid.count(); ++begin) {
    for (int end = begin + 1; end <= grid.count(); ++end) {
      std::vector<int> declared(image.size());
      for (const Region& region : regions_of({begin, end}, grid, extent, image)) {
        const auto first = reinterpret_cast<const float*>(region.bytes().data()) - image.data();
        for (std::size_t i = 0; i < region.bytes().size() / sizeof(float); ++i) ++declared.at(first + i);
      }
      for (int i = 0; i < std::ssize(image); ++i) {
        const int tile = i / 3 / extent.width / 4 * grid.columns + i / 3 % extent.width / 4;
        ASSERT_EQ(declared[i], tile >= begin && tile < end ? 1 : 0) << "tiles " << begin << " to " << end;
      }
    }
  }
}

TEST(RenderFrame, DrawsInAUsersGraphAfterItsDependencies) {
  const weft::testing::HardScene scene{"rand10k", {131, 70}, find_scene("rand10k").make(3, 10).circles};
  for (const Variant variant : weft::testing::all_variants) {
    std::vector<Circle> circles(scene.circles.size());
    std::vector<float> image(scene.extent.floats());
    TaskSystem tasks({.variant = variant, .threads = 2});
    const Event filled = tasks.event();
    const Launch drawn = draw_circles(tasks, circles, scene.extent, image, {.name = "logo", .after = {filled}});
    EXPECT_EQ(drawn.status(), Status::pending);
    std::ranges::copy(scene.circles, circles.begin());
    filled.set();
    tasks.wait(drawn);
    EXPECT_TRUE(matches_cpuref(scene, image, kernels::render::tolerance));

    EXPECT_THROW(draw_circles(tasks, circles, {131, 71}, image), std::invalid_argument);
    EXPECT_THROW(draw_circles(tasks, circles, {0, 0}, {}), std::invalid_argument);
  }
}

}  // namespace
}  // namespace weft::workloads::render
