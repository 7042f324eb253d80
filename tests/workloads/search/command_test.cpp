// `weft search` in one process: its files, its options, and what it prints.

#include "support/command.hpp"
#include "search/bench/instances.hpp"
#include "search/bench/sha256.hpp"
#include "support/progress_bar.hpp"
#include "support/scratch_folder.hpp"
#include "support/variants.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

namespace weft::testing {
namespace {

using ::testing::HasSubstr;
using workloads::Context;
using workloads::search::sha256;

TEST(Search, TheProgressBarShowsTheTimeLeftAndErasesItself) {
  using workloads::progress_line;
  EXPECT_EQ(progress_line(0, 5), "[------------------------] 0%");
  EXPECT_EQ(progress_line(0.25, 10), "[######------------------] 25%, 30 s left");
  EXPECT_EQ(progress_line(0.5, 600), "[############------------] 50%, 10 min left");
  EXPECT_THAT(progress_line(1e-18, 1), HasSubstr("0%, centuries left"));

  std::ostringstream terminal;
  workloads::ProgressBar(&terminal, std::chrono::hours(1)).show(0.5);
  EXPECT_EQ(terminal.str(), "");
  workloads::ProgressBar(&terminal, {}).show(1);
  EXPECT_EQ(terminal.str(), "\r" + progress_line(1, 0) + "\033[K\r\033[K");
}

TEST(Search, Sha256GivesThePublishedDigests) {
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(sha256("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq"),
            "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
}

class SearchCommand : public ::testing::Test {
 protected:
  void give(const std::string& constraints, const std::string& grid) {
    folder.write("disp.txt", constraints);
    folder.write("grid.txt", grid);
    flags["--constraints"] = folder.path("disp.txt");
    flags["--grid"] = folder.path("grid.txt");
  }

  /// What it prints, or the message it is refused with.
  std::string run(Variant variant = Variant::serial) {
    TaskSystem tasks({.variant = variant, .threads = 2});
    Context context{tasks};
    return run_command("search", context, flags);
  }

  ScratchFolder folder;
  Flags flags{{"--output", folder.path("out.txt")}};
};

std::string repeated(const std::string& line, int times) {
  std::string text;
  for (int i = 0; i < times; ++i) text += line;
  return text;
}

TEST_F(SearchCommand, WritesTheBuiltInAnswerUnderEveryVariant) {
  for (const Variant variant : all_variants) {
    EXPECT_EQ(run(variant), "result pnts: 11608\n");
    EXPECT_EQ(sha256(folder.take("out.txt")), workloads::search::built_in_instance().sha256);
  }
}

TEST_F(SearchCommand, ReadsFilesAndPrintsAsPrintfDoes) {
  flags["--kk"] = "0.5";
  for (const char* const algorithm : {"pruned", "streams", "batched", "managed"}) {
    flags["--algorithm"] = algorithm;
    for (const char* const grid : {"-1 1.1 1\n1 -1 -0.5\n", "Step,Start,End\n1,-1,1.1\n-0.5,1,-1\n"}) {
      give("1 1 0 1\n", grid);
      EXPECT_EQ(run(), "result pnts: 5\n");
      EXPECT_EQ(
          folder.take("out.txt"),
          "-1.000000\t1.000000\n-1.000000\t0.500000\n0.000000\t0.500000\n0.000000\t0.000000\n0.000000\t-0.500000\n");
    }
  }
}

TEST_F(SearchCommand, AnAxisWithNoValuesGivesAnEmptyFile) {
  for (const char* const grid : {"1 1 1\n", "5 1 1\n"}) {
    give("1 0 100\n", grid);
    EXPECT_EQ(run(), "result pnts: 0\n");
    EXPECT_EQ(folder.take("out.txt"), "");
  }
}

TEST_F(SearchCommand, RefusesBadFilesWithTheirLine) {
  const std::vector<std::array<std::string, 3>> cases{
      {"1 1 0 1\n", "0 1 1\n\n0 1 0\n", "grid.txt, line 3: the step is zero"},
      {"1 0 1\n", "0 nan 1\n", "grid.txt, line 1: 'nan' is not a finite number"},
      {"1 0 1\n1 0 inf\n", "0 1 1\n", "disp.txt, line 2: 'inf' is not a finite number"},
      {"1 0 -1\n", "0 1 1\n", "disp.txt, line 1: ey"},
      {"# c\n1 1 0 1\n", "0 1 1\n", "disp.txt, line 2: the row has 4 numbers, but the 1 variables of"},
      {"1 0 1\n", "0 1\n", "grid.txt, line 1: a grid's row has 3 numbers"},
      {"1 0 1\n", "from step to\n0 1 5\n", "grid.txt, line 1: the columns must be"},
      {"c ey d\n1 0 1\n", "0 1 1\n", "disp.txt, line 1: the last two columns"},
      {"1 0 1\n", "", "grid.txt: no rows"},
      {"", "0 1 1\n", "disp.txt: no rows"},
      {"1 0 1\n", repeated("0 1 1\n", 17), "grid.txt, line 17: more than 16 variables"},
      {repeated("1 0 1\n", 65), "0 1 1\n", "disp.txt, line 65: more than 64 constraints"},
      {"1 0 1\n", "-1e308 1e308 1\n", "grid.txt, line 1: the grid has more than 2^63 points"},
      {"1 1 1 1 0 1\n", repeated("0 1e7 1\n", 4), "grid.txt, line 3: the grid has more than 2^63 points"},
  };
  for (const auto& [constraints, grid, message] : cases) {
    give(constraints, grid);
    EXPECT_THAT(run(), HasSubstr(message));
    EXPECT_FALSE(std::filesystem::exists(folder.path("out.txt")));
  }
}

TEST_F(SearchCommand, RefusesBadOptions) {
  const Flags good = flags;
  for (const auto& [option, value] :
       {std::pair{"--kk", "-1"}, {"--streams", "0"}, {"--algorithm", "x"}, {"--grid", "g"}, {"--devices", "0"}}) {
    flags = good;
    flags[option] = value;
    EXPECT_THAT(run(), HasSubstr(option));
  }
  flags = good;
  give("1 0 1\n", "0 1 1\n");
  flags["--output"] = folder.path("grid.txt");
  EXPECT_THAT(run(), HasSubstr("would replace the input file"));
}

}  // namespace
}  // namespace weft::testing
