#include "render/bench/scenes.hpp"

#include "interface/errors.hpp"
#include "render/bench/scene_file.hpp"
#include "support/thrown.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>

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
                               {"micro2M", 2'000'000, 0.001F, 0.001F},
                               {"faint", 100'000, 0.02F, 0.08F},
                               {"onetile", 100'000, 2.0F / 1024, 8.0F / 1024}}) {
    const std::vector<Circle> circles = find_scene(stated.name).make(1, 1).circles;
    ASSERT_EQ(circles.size(), stated.count) << stated.name;
    const auto [least, most] = std::minmax_element(
        circles.begin(), circles.end(), [](const Circle& a, const Circle& b) { return a.radius < b.radius; });
    EXPECT_NEAR(least->radius, stated.least_radius, 1e-4) << stated.name;
    EXPECT_NEAR(most->radius, stated.most_radius, 1e-4) << stated.name;
  }
}

TEST(RenderScenes, DependOnTheSeedAlone) {
  // The standard requires 9981545732273789042 as the engine's 10000th number from this seed. A circle takes six.
  const std::vector<Circle> circles = find_scene("rand10k").make(5489, 1).circles;
  EXPECT_EQ(circles[9999 / 6].red, static_cast<float>(9981545732273789042U >> 40) * 0x1p-24F);
  EXPECT_NE(find_scene("rand10k").make(5490, 1).circles[0].x, circles[0].x);
}

TEST(RenderScenes, SnowFallsAndItsSkyStandsStill) {
  const Scenery before = find_scene("snow").make(1, 1);
  ASSERT_EQ(before.drifts.size(), 100'000U);
  Scenery after = before;
  after.place(0, after.drifts.size(), 1);
  std::size_t fallen = 0;
  for (std::size_t i = 0; i < before.circles.size(); ++i) fallen += after.circles[i].y < before.circles[i].y ? 1 : 0;
  EXPECT_GT(fallen, 99'900U);  // The others have begun again at the top.
  EXPECT_EQ(after.circles[1].y, before.circles[1].y);
}

TEST(RenderScenes, BallsAndSparksMoveAndStayFitToDraw) {
  for (const char* name : {"balls", "fireworks"}) {
    const Scenery first = find_scene(name).make(1, 4);
    Scenery later = first;
    for (const std::uint32_t frame : {1U, 77U, 1000U, UINT32_MAX}) {
      later.place(0, later.drifts.size(), frame);
      EXPECT_NE(std::pair(later.circles.back().x, later.circles.back().y),
                std::pair(first.circles.back().x, first.circles.back().y));
      for (const Circle& circle : std::span(later.circles).last(later.drifts.size())) {
        ASSERT_TRUE(std::abs(circle.x - 0.5F) < 0.6F && circle.y > -0.01F && circle.y < 1.1F) << name << " " << frame;
        ASSERT_TRUE(circle.alpha >= 0 && circle.alpha <= 1) << name << " " << frame;
      }
    }
  }
}

std::vector<Circle> circles_in(const std::string& text) { return circles_from(parse_table({"scene.txt", text})); }

TEST(RenderSceneFile, ColumnsComeInTheUsualOrderOrInTheHeaders) {
  const std::vector<std::pair<const char*, float>> files{{"-1 2 3 0.1 0.2 0.3", 0.5F},
                                                         {"-1 2 3 0.1 0.2 0.3 1", 1},
                                                         {"This is a scene of circles\n-1 2 3 0.1 0.2 0.3", 0.5F},
                                                         {"Alpha,B,G,R,Radius,Y,X\n0.25,0.3,0.2,0.1,3,2,-1", 0.25F},
                                                         {"x y r r g b\n-1 2 3 0.1 0.2 0.3", 0.5F},
                                                         {"r;red;green;blue;a;x;y\r\n3;0,1;0,2;0,3;0;-1;2\r\n", 0},
                                                         {",x,y,radius,r,g,b\n0,-1,2,3,0.1,0.2,0.3", 0.5F}};
  for (const auto& [text, alpha] : files) {
    const std::vector<Circle> circles = circles_in(text);
    ASSERT_EQ(circles.size(), 1U) << text;
    const Circle& c = circles[0];
    EXPECT_EQ((std::array{c.x, c.y, c.radius, c.alpha, c.red, c.green, c.blue, c.fade}),
              (std::array<float, 8>{-1, 2, 3, alpha, 0.1F, 0.2F, 0.3F, 0}))
        << text;
  }
  for (const char* text : {"", "# nothing\n", "x,y,radius,r,g,b\n", ",x,y,radius,r,g,b\n"})
    EXPECT_TRUE(circles_in(text).empty()) << text;
}

TEST(RenderSceneFile, WhatCannotBeDrawnIsRefusedWithItsLine) {
  const std::string fine = "0 0 0 0 0 0 0\n\n";
  const std::vector<std::pair<std::string, const char*>> files{
      {fine + "0 0 -0.1 0 0 0 1", "line 3: the radius is negative"},
      {fine + "0 0 nan 0 0 0 1", "line 3: 'nan' is not a finite number"},
      {fine + "0 1e39 1 0 0 0 1", "line 3: y is 1e+39, which a float cannot hold"},
      {fine + "0 0 1 0 255 0 1", "line 3: green must be from 0 to 2, not 255"},
      {fine + "0 0 1 0 0 0 -1", "line 3: alpha must be from 0 to 1"},
      {"\n0 0 1 0 0", "line 2: the row has 5 numbers"},
      {"x y diameter r g b\n0 0 1 0 0 0", "line 1: the name of column 3 is unknown"},
      {"x y radius r g b b\n0 0 1 0 0 0 0", "line 1: the name of column 7 is unknown or repeated"},
      {"x y radius r g alpha\n0 0 1 0 0 0", "line 1: the header has no column for blue"},
      {"y x radius r g b\n0 0 1 0 0 0 1", "line 1: the header has 6 names for 7 columns"},
      {"Dear reader", "line 1: text but no numbers"}};
  for (const auto& [text, cause] : files) {
    EXPECT_THAT(testing::thrown<InputError>([&] { circles_in(text); }),
                ::testing::StartsWith(std::string("scene.txt, ") + cause))
        << text;
  }
}

}  // namespace
}  // namespace weft::workloads::render
