#include "interface/errors.hpp"
#include "kernels/render/hard_scenes.hpp"
#include "render/bench/gpu_frame.hpp"
#include "support/gpu.hpp"
#include "support/variants.hpp"
#include "workloads/render/driving.hpp"

#include <weft/workloads/render_cuda.hpp>

#include <gtest/gtest.h>

namespace weft::workloads::render {
namespace {

using weft::testing::hard_scenes;
using weft::testing::HardScene;

::testing::AssertionResult draws(const HardScene& scene, Method method, int jobs, Context& context) {
  const GpuFrame frame({scene.circles}, {scene.extent, method, jobs}, context);
  const Launch poisoned = context.gpu->launch(
      [image = frame.image()](cudaStream_t stream) { cudaMemsetAsync(image.data(), 0xff, image.size_bytes(), stream); },
      {.name = "poison image"});
  Image image(scene.extent);
  context.tasks.wait(frame.read_back(*context.gpu, image, frame.draw(*context.gpu, poisoned)));
  return matches_cpuref(scene, image.floats(), method == Method::tiled ? kernels::render::tolerance : 0);
}

TEST(GpuRender, PerPixelEqualsCpurefExactly) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks;
  cuda::Device gpu(tasks);
  Context context{tasks, &gpu};
  for (const HardScene& scene : hard_scenes()) {
    if (scene.circles.size() > 5000) continue;
    EXPECT_TRUE(draws(scene, Method::per_pixel, 1, context));
  }
}

TEST(GpuRender, TilesMatchCpuref) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks;
  cuda::Device gpu(tasks);
  Context context{tasks, &gpu};
  for (const HardScene& scene : hard_scenes()) EXPECT_TRUE(draws(scene, Method::tiled, 1, context));
}

TEST(GpuRender, AnyNumberOfJobsDrawsEveryTileUnderEveryVariant) {
  SKIP_WITHOUT_GPU();
  const HardScene scene{"rand10k", {131, 70}, find_scene("rand10k").make(3, 10).circles};
  for (const Variant variant : weft::testing::all_variants) {
    for (const int jobs : {1, 4, job_for_every_tile}) {
      TaskSystem tasks({.variant = variant, .threads = jobs == 4 ? 1 : 3});
      cuda::Device gpu(tasks);
      Context context{tasks, &gpu};
      EXPECT_TRUE(draws(scene, Method::tiled, jobs, context)) << jobs << " jobs under " << to_string(variant);
    }
  }
}

TEST(GpuRender, DrawsInAUsersGraphIntoAnUnalignedImage) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks;
  cuda::Device gpu(tasks);
  for (const char* name : {"rgb", "pattern"}) {
    const HardScene scene{name, {100, 70}, find_scene(name).make(1, 1).circles};
    const auto circles = gpu.device_buffer<Circle>(scene.circles.size());
    const auto padded = gpu.device_buffer<float>(scene.extent.floats() + 1);
    const std::span<float> image = padded.span().subspan(1);
    std::vector<float> host(image.size());
    const Event go = tasks.event();
    const Launch sent = gpu.upload<Circle>(scene.circles, circles.span(), {.after = {go}});
    const Launch drawn = draw_circles(gpu, circles.span(), scene.extent, image, {.after = {sent}});
    const Launch fetched = gpu.download<float>(image, host, {.after = {drawn}});
    go.set();
    tasks.wait(fetched);
    EXPECT_TRUE(matches_cpuref(scene, host, kernels::render::tolerance));
    EXPECT_THROW(draw_circles(gpu, circles.span(), scene.extent, padded.span()), std::invalid_argument);
  }
}

TEST(GpuRender, QuickRowsAreCorrect) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks;
  cuda::Device gpu(tasks);
  Context context{tasks, &gpu};
  weft::testing::expect_quick_rows_correct(context, 70);
}

using GpuRenderCommand = weft::testing::RenderFolder;

TEST_F(GpuRenderCommand, ChecksAndWritesAnImage) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks;
  cuda::Device gpu(tasks);
  testing::Flags given{{"scene", "pattern"}, {"--size", "201x99"}, {"--check", ""}, {"--output", "a.ppm"}};
  ASSERT_TRUE(render(command.cuda, {tasks, &gpu}, given)) << printed.str();
  EXPECT_EQ(folder.read("a.ppm").size(), std::string("P6\n201 99\n255\n").size() + 201 * 99 * 3);

  given["--algorithm"] = "cpuref";
  EXPECT_THROW(render(command.cuda, {tasks, &gpu}, given), InputError);
}

TEST_F(GpuRenderCommand, SnowMovesAsItDoesOnTheCpu) {
  SKIP_WITHOUT_GPU();
  for (const Variant variant : weft::testing::all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 2});
    cuda::Device gpu(tasks);
    const testing::Flags given{
        {"scene", "snow"}, {"--size", "90x70"}, {"--frames", "998:1003"}, {"--check", ""}, {"--output", "a.ppm"}};
    ASSERT_TRUE(render(command.cuda, {tasks, &gpu}, given)) << printed.str();
    EXPECT_EQ(folder.file_count(), 5);
    EXPECT_NE(folder.take("a_0998.ppm"), folder.take("a_1002.ppm"));
  }
}

}  // namespace
}  // namespace weft::workloads::render
