#include "render/bench/command.hpp"

#include "interface/errors.hpp"
#include "render/bench/cpu_frame.hpp"
#include "support/file_size_limit.hpp"
#include "support/thrown.hpp"
#include "support/variants.hpp"
#include "workloads/render/driving.hpp"

#include <gmock/gmock.h>
#include <png.h>

#include <algorithm>
#include <array>

namespace weft::workloads::render {
namespace {

/// A device that draws whatever `paint(frame, image)` does.
MakeSlot painted_by(const std::function<void(std::uint32_t, Image&)>& paint) {
  return [paint](const Scenery&, const Plan& plan, Context& context) {
    const auto image = std::make_shared<Image>(plan.extent);
    Slot slot{.steps = {}, .image = image.get()};
    slot.steps[Step::render] = [=, &tasks = context.tasks](std::uint32_t frame, const Launch& after) {
      return tasks.launch(1, [=](std::size_t) { paint(frame, *image); }, {.after = {after}});
    };
    return slot;
  };
}

class RenderCommand : public weft::testing::RenderFolder {
 protected:
  bool run(const testing::Flags& given) { return render(command.cpu, {tasks}, given); }

  TaskSystem tasks{{.threads = 2}};
};

TEST_F(RenderCommand, WritesTheTopRowFirstInTruncatedBytes) {
  const MakeSlot ramp = painted_by([](std::uint32_t, Image& image) {
    const std::array values{-0.5F, 0.0F, 0.5F, 0.999F, 1.0F, 1.5F};
    std::copy(values.begin(), values.end(), image.floats().begin());
  });
  ASSERT_TRUE(render(render_with(ramp), {tasks}, {{"scene", "rgb"}, {"--size", "1x2"}, {"--output", "a.ppm"}}));
  EXPECT_EQ(folder.read("a.ppm"), std::string("P6\n1 2\n255\n\xfe\xff\xff\x00\x00\x7f", 17));
}

TEST_F(RenderCommand, AColourBrighterThanWhiteIsClampedOnlyInTheFile) {
  folder.write("scene.txt", "0.5 0.5 1 1.14 1.14 0 1\n0.5 0.5 1 0 1.14 0 0.5\n");
  ASSERT_TRUE(
      run({{"--scene-file", folder.path("scene.txt")}, {"--size", "1"}, {"--check", ""}, {"--output", "a.ppm"}}));
  EXPECT_EQ(folder.read("a.ppm"), std::string("P6\n1 1\n255\n\x91\xff\x00", 14));  // 145 is 0.57 of 255.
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
  const MakeSlot planted = painted_by([](std::uint32_t frame, Image& image) {
    draw_cpuref(find_scene("rgb").make(1, 1).circles, image.extent(), {0, image.extent().height}, image.floats());
    if (frame % 3 == 0) image.floats().back() -= 2e-4F;
  });
  EXPECT_FALSE(render(render_with(planted), {tasks},
                      {{"scene", "rgb"}, {"--size", "9x70"}, {"--check", ""}, {"--output", "a.png"}}));
  EXPECT_NE(printed.str().find("pixel (8, 69) from the bottom left has blue"), std::string::npos) << printed.str();
  EXPECT_EQ(folder.file_count(), 0);

  EXPECT_FALSE(
      render(render_with(planted), {tasks},
             {{"scene", "rgb"}, {"--size", "9"}, {"--frames", "1:1M"}, {"--check", ""}, {"--output", "a.png"}}));
  EXPECT_NE(printed.str().find("a_0003.png is not written"), std::string::npos) << printed.str();
  EXPECT_EQ(folder.file_count(), 3);  // Frame 4 was already in flight.
}

TEST_F(RenderCommand, AFrameIsTheSameAloneAndInAnyAnimation) {
  testing::Flags given{{"scene", "snow"}, {"--size", "70x40"}, {"--frames", "9:10"}, {"--output", "alone.ppm"}};
  ASSERT_TRUE(run(given));
  given["--frames"] = "7:10";
  given["--output"] = "a.ppm";
  given["--check"] = "";
  for (const Variant variant : weft::testing::all_variants) {
    given["--algorithm"] = variant == Variant::spawn ? "cpuref" : "tiled";
    TaskSystem other({.variant = variant, .threads = 2});
    ASSERT_TRUE(render(command.cpu, {other}, given)) << printed.str();
    EXPECT_EQ(folder.file_count(), 4);
    const std::string last = folder.take("a_0009.ppm");
    EXPECT_TRUE(last == folder.read("alone_0009.ppm"));
    EXPECT_FALSE(last == folder.take("a_0008.ppm"));
  }
}

TEST_F(RenderCommand, ALaterFrameIsDrawnWhileAnEarlierOneIsUnfinished) {
  TaskSystem pool({.variant = Variant::sleep, .threads = 3});  // The first frame holds a worker.
  const Event second_drawn = pool.event();
  const MakeSlot waiting = painted_by([&](std::uint32_t frame, Image& image) {
    std::ranges::fill(image.floats(), 0);
    frame == 0 ? pool.wait(second_drawn) : second_drawn.set();
  });
  EXPECT_TRUE(render(render_with(waiting), {pool},
                     {{"scene", "rgb"}, {"--size", "2"}, {"--frames", "0:2"}, {"--output", "a.ppm"}}));
  EXPECT_EQ(folder.file_count(), 2);
}

TEST_F(RenderCommand, DrawsASceneFile) {
  const testing::Flags given{
      {"--scene-file", folder.path("scene.csv")}, {"--size", "2x1"}, {"--check", ""}, {"--output", "a.ppm"}};
  folder.write("scene.csv", "x,y,radius,r,g,b,alpha\n0,0.5,0.3,1,0,0,1\n9,9,1,0,0,0,1\n0.6,0.6,0,0,0,0,1\n");
  ASSERT_TRUE(run(given));
  EXPECT_EQ(folder.read("a.ppm"), std::string("P6\n2 1\n255\n\xff\x00\x00\xff\xff\xff", 17));
  folder.write("scene.csv", "");
  ASSERT_TRUE(run(given));
  EXPECT_EQ(folder.read("a.ppm"), "P6\n2 1\n255\n" + std::string(6, '\xff'));

  EXPECT_THROW(run({{"--output", "a.ppm"}}), InputError);
  EXPECT_THROW(run({{"scene", "rgb"}, {"--scene-file", folder.path("scene.csv")}, {"--output", "a.ppm"}}), InputError);
}

TEST_F(RenderCommand, RefusesBadInputByName) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"scene", "snowman"},    {"--size", "0"},
      {"--size", "16385"},     {"--size", "64x"},
      {"--size", "x64"},       {"--size", "4x4x4"},
      {"--size", "-4"},        {"--size", "4x4294967300"},
      {"--algorithm", "fast"}, {"--tile-jobs", "0"},
      {"--seed", "tomorrow"},  {"--output", "a.jpg"},
      {"--output", "png"},     {"--output", "missing/a.png"},
      {"--frames", "3"},       {"--frames", "3:3"},
      {"--frames", "-1:2"},    {"--frames", "0:2^32"}};
  for (const auto& [key, value] : mistakes) {
    testing::Flags given{{"scene", "rgb"}, {"--size", "8"}, {"--output", "a.png"}};
    given[key] = value;
    EXPECT_THAT(testing::thrown<InputError>([&] { run(given); }), ::testing::HasSubstr(value)) << key;
  }
  EXPECT_EQ(folder.file_count(), 0);
}

TEST_F(RenderCommand, AFailedWriteIsReportedAndLeavesNoFile) {
  {
    const testing::FileSizeLimit full_disk(50);
    EXPECT_THROW(run({{"scene", "rgb"}, {"--size", "8"}, {"--output", "a.png"}}), InputError);
    EXPECT_THROW(run({{"scene", "rgb"}, {"--size", "8"}, {"--output", "a.ppm"}}), InputError);
  }
  EXPECT_EQ(folder.file_count(), 0);
}

}  // namespace
}  // namespace weft::workloads::render
