#include "interface/errors.hpp"
#include "kernels/render/hard_scenes.hpp"
#include "render/command.hpp"
#include "render/cpu_frame.hpp"
#include "support/variants.hpp"
#include "workloads/render/driving.hpp"

#include <gtest/gtest.h>
#include <png.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <csignal>

namespace weft::workloads::render {
namespace {

TEST(RenderScenes, HaveTheirStatedCountsAndRadii) {
  struct Stated {
    const char* name;
    std::size_t count;
    float least_radius;
    float most_radius;
  };
  for (const Stated& stated : {Stated{"rgb", 3, 0.3F, 0.3F},
                               {"pattern", 16 * 16 + 31 * 31, 1.0F / 32, 1.0F / 32},
                               {"rand10k", 10'000, 0.02F, 0.08F},
                               {"rand100k", 100'000, 0.02F, 0.08F},
                               {"biglittle", 10'000, 0.05F, 0.25F},
                               {"rand1M", 1'000'000, 0.009F, 0.014F},
                               {"micro2M", 2'000'000, 0.001F, 0.001F}}) {
    const std::vector<Circle> circles = find_scene(stated.name).make(1, 1);
    ASSERT_EQ(circles.size(), stated.count) << stated.name;
    const auto [least, most] = std::minmax_element(
        circles.begin(), circles.end(), [](const Circle& a, const Circle& b) { return a.radius < b.radius; });
    EXPECT_NEAR(least->radius, stated.least_radius, 1e-4) << stated.name;
    EXPECT_NEAR(most->radius, stated.most_radius, 1e-4) << stated.name;
  }
}

TEST(RenderScenes, DependOnTheSeedAlone) {
  // The standard requires 9981545732273789042 as the engine's 10000th number from this seed. A circle takes six.
  const std::vector<Circle> circles = find_scene("rand10k").make(5489, 1);
  EXPECT_EQ(circles[9999 / 6].red, static_cast<float>(9981545732273789042U >> 40) * 0x1p-24F);
  EXPECT_NE(find_scene("rand10k").make(5490, 1)[0].x, circles[0].x);
}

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
  const weft::testing::HardScene scene{"rand10k", {259, 131}, find_scene("rand10k").make(3, 10)};
  for (const int jobs : {1, 2, 7, 15, job_for_every_tile}) {
    CpuFrame frame(scene.circles, {.extent = scene.extent, .tile_jobs = jobs});
    tasks.wait(frame.draw(tasks, frame.clear(tasks)));
    EXPECT_TRUE(matches_cpuref(scene, frame.image().floats(), kernels::render::tolerance)) << jobs << " jobs";
  }
}

class RenderCommand : public weft::testing::RenderFolder {
 protected:
  bool run(const Given& given) { return render(command.cpu, {tasks}, given); }

  TaskSystem tasks{{.threads = 2}};
};

TEST_F(RenderCommand, WritesTheTopRowFirstInTruncatedBytes) {
  const Draw ramp = [](std::span<const Circle>, const Plan& plan, Context&) {
    Drawing drawing{Image(plan.extent)};
    const std::array values{-0.5F, 0.0F, 0.5F, 0.999F, 1.0F, 1.5F};
    std::copy(values.begin(), values.end(), drawing.image.floats().begin());
    return drawing;
  };
  ASSERT_TRUE(render(render_with(ramp), {tasks}, {{"scene", "rgb"}, {"--size", "1x2"}, {"--output", "a.ppm"}}));
  EXPECT_EQ(folder.read("a.ppm"), std::string("P6\n1 2\n255\n\xfe\xff\xff\x00\x00\x7f", 17));
}

TEST_F(RenderCommand, PngHoldsThePixelsOfThePpm) {
  for (const char* name : {"a.ppm", "a.PNG"}) {
    ASSERT_TRUE(run({{"scene", "pattern"}, {"--size", "401x333"}, {"--check", ""}, {"--output", name}}));
  }
  for (const char* step : {"\nclear ", "\nrender ", "\ncheck     OK", "\nfile "}) {
    EXPECT_NE(printed.str().find(step), std::string::npos) << printed.str();
  }
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  ASSERT_TRUE(png_image_begin_read_from_file(&png, folder.path("a.PNG").c_str())) << png.message;
  png.format = PNG_FORMAT_RGB;
  std::string pixels(PNG_IMAGE_SIZE(png), '\0');
  ASSERT_TRUE(png_image_finish_read(&png, nullptr, pixels.data(), 0, nullptr)) << png.message;
  EXPECT_TRUE(folder.read("a.ppm") == "P6\n401 333\n255\n" + pixels);
}

TEST_F(RenderCommand, CheckFindsOneWrongValueAndWritesNoFile) {
  const Draw planted = [](std::span<const Circle> circles, const Plan& plan, Context&) {
    Drawing drawing{Image(plan.extent)};
    draw_cpuref(circles, plan.extent, {0, plan.extent.height}, drawing.image.floats());
    drawing.image.floats().back() -= 2e-4F;
    return drawing;
  };
  EXPECT_FALSE(render(render_with(planted), {tasks},
                      {{"scene", "rgb"}, {"--size", "9x70"}, {"--check", ""}, {"--output", "a.png"}}));
  EXPECT_NE(printed.str().find("pixel (8, 69) from the bottom left has blue"), std::string::npos) << printed.str();
  EXPECT_EQ(folder.file_count(), 0);
}

TEST_F(RenderCommand, RefusesBadInputByName) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"scene", "snowman"},    {"--size", "0"},
      {"--size", "16385"},     {"--size", "64x"},
      {"--size", "x64"},       {"--size", "4x4x4"},
      {"--size", "-4"},        {"--size", "4x4294967300"},
      {"--algorithm", "fast"}, {"--tile-jobs", "0"},
      {"--seed", "tomorrow"},  {"--output", "a.jpg"},
      {"--output", "png"},     {"--output", "missing/a.png"}};
  for (const auto& [key, value] : mistakes) {
    Given given{{"scene", "rgb"}, {"--size", "8"}, {"--output", "a.png"}};
    given[key] = value;
    try {
      run(given);
      ADD_FAILURE() << key << ' ' << value << " was accepted";
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find(value), std::string::npos) << error.what();
    }
  }
  EXPECT_EQ(folder.file_count(), 0);
}

TEST_F(RenderCommand, AFailedWriteIsReportedAndLeavesNoFile) {
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit tiny{.rlim_cur = 50, .rlim_max = usual.rlim_max};
  const auto usual_handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &tiny), 0);
  EXPECT_THROW(run({{"scene", "rgb"}, {"--size", "8"}, {"--output", "a.png"}}), InputError);
  EXPECT_THROW(run({{"scene", "rgb"}, {"--size", "8"}, {"--output", "a.ppm"}}), InputError);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, usual_handler);
  EXPECT_EQ(folder.file_count(), 0);
}

}  // namespace
}  // namespace weft::workloads::render
