#include "interface/errors.hpp"
#include "support/instruction_sets.hpp"
#include "support/thrown.hpp"
#include "support/variants.hpp"
#include "workloads/conv/cases.hpp"

#include <weft/workloads/conv.hpp>

#include <gmock/gmock.h>

#include <bit>

namespace weft::testing {
namespace {

using kernels::InstructionSet;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using workloads::convolve;

TEST(Conv, TheSerialCheckFollowsTheDefinition) {
  // Two planes of 2 x 3, and filters with a single tap set: it picks the neighbour on the tap's own side.
  const std::vector<float> input{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  const auto picked_by = [&](std::size_t z, std::size_t y, std::size_t x) {
    std::vector<float> filter(27);
    filter[z * 9 + y * 3 + x] = 1;
    std::vector<double> output(input.size());
    for (std::size_t i = 0; i < input.size(); ++i) {
      output[i] = workloads::conv::exact_output(input.data(), {2, 2, 3}, filter.data(), {3, 3, 3}, i);
    }
    return output;
  };
  EXPECT_EQ(picked_by(1, 1, 2), (std::vector<double>{2, 3, 0, 5, 6, 0, 8, 9, 0, 11, 12, 0}));
  EXPECT_EQ(picked_by(1, 0, 1), (std::vector<double>{0, 0, 0, 1, 2, 3, 0, 0, 0, 7, 8, 9}));
  EXPECT_EQ(picked_by(2, 1, 0), (std::vector<double>{0, 7, 8, 0, 10, 11, 0, 0, 0, 0, 0, 0}));
}

TEST(Conv, TheToleranceTellsFloatFromTf32) {
  for (const ConvSides taps : {ConvSides{1, 5, 5}, {13, 13, 13}}) {
    ConvCase exact({{13, 14, 15}, taps});
    ConvCase rounded = exact;
    for (float& value : rounded.input)
      value = std::bit_cast<float>((std::bit_cast<unsigned>(value) + 0x1000) & ~0x1fffU);
    kernels::conv_plain(rounded.operands(), 0, std::size_t{13} * 14);
    exact.output = rounded.output;
    EXPECT_FALSE(exact.is_right());
  }
}

TEST(Conv, ThePlainLoopAgreesWithDouble) {
  for (const Problem& problem : awkward_problems()) {
    ConvCase plain(problem);
    kernels::conv_plain(plain.operands(), 0, problem.sides.depth * problem.sides.height);
    ASSERT_TRUE(plain.is_right());
  }
}

TEST(Conv, EveryInstructionSetAgreesWithDouble) {
  for (const InstructionSet set : instruction_sets()) {
    for (const Problem& problem : awkward_problems()) {
      ConvCase tiled(problem);
      for (std::size_t tile = 0; tile < kernels::conv_tile_count(problem.sides); ++tile) {
        kernels::conv_tile(tiled.operands(), tile, set);
      }
      ASSERT_TRUE(tiled.is_right()) << to_string(set);
    }
  }
}

TEST(Conv, NaNSpreadsOnlyAsFarAsTheFilterReaches) {
  TaskSystem tasks({.threads = 2});
  ConvCase holed({{5, 20, 30}, {3, 1, 5}});
  holed.input[(2 * 20 + 7) * 30 + 11] = not_a_number;
  tasks.wait(convolve(tasks, holed.input, holed.output, {5, 20, 30}, holed.filter, {3, 1, 5}));
  EXPECT_TRUE(holed.is_right());
  EXPECT_EQ(std::ranges::count_if(holed.output, [](float value) { return std::isnan(value); }), 15);
}

TEST(Conv, DifferentFiltersRunAtOnceAfterTheirDependencies) {
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 3});
    std::vector<ConvCase> cases;
    for (const std::uint64_t seed : {1, 2, 3}) cases.emplace_back(Problem{{3, 40, 50}, {3, 5, 5}, seed});
    Event filters_ready = tasks.event();
    for (ConvCase& each : cases) {
      std::ranges::fill(each.filter, not_a_number);
      convolve(tasks, each.input, each.output, {3, 40, 50}, each.filter, {3, 5, 5}, {.after = {filters_ready}});
    }
    for (ConvCase& each : cases) std::ranges::copy(each.problem.filter(), each.filter.begin());
    filters_ready.set();
    tasks.sync();
    for (const ConvCase& each : cases) EXPECT_TRUE(each.is_right()) << to_string(variant);
  }
}

TEST(Conv, RefusesOperandsThatDoNotFit) {
  TaskSystem tasks({.threads = 1});
  std::vector<float> memory(100);
  const auto at = [&](std::size_t first, std::size_t count) { return std::span(memory).subspan(first, count); };
  const auto refusal_of = [&](const kernels::ConvOperands& bad) {
    return thrown<std::invalid_argument>([&] {
      tasks.wait(convolve(tasks, bad.input, bad.output, listed(bad.sides), bad.filter, listed(bad.filter_sides)));
    });
  };
  EXPECT_EQ(refusal_of({at(0, 6), {1, 2, 3}, at(12, 3), {1, 1, 3}, at(6, 6)}), "(nothing was thrown)");
  EXPECT_THAT(refusal_of({at(0, 6), {1, 2, 3}, at(12, 6), {1, 2, 3}, at(6, 6)}), HasSubstr("2 x 3, but each"));
  EXPECT_THAT(refusal_of({at(0, 6), {1, 2, 3}, at(12, 17), {17, 1, 1}, at(6, 6)}), HasSubstr("at most 15"));
  EXPECT_THAT(refusal_of({at(0, 6), {1, 2, 3}, at(12, 4), {1, 1, 3}, at(6, 6)}), HasSubstr("the filter has 4"));
  EXPECT_THAT(refusal_of({at(0, 5), {1, 2, 3}, at(12, 3), {1, 1, 3}, at(6, 6)}), HasSubstr("the input has 5"));
  EXPECT_THAT(refusal_of({at(0, 6), {1, 2, 3}, at(20, 3), {1, 1, 3}, at(6, 7)}), HasSubstr("the output has 7"));
  EXPECT_THAT(refusal_of({at(0, 6), {1, 2, 3}, at(12, 3), {1, 1, 3}, at(5, 6)}), HasSubstr("overlaps the input"));
  EXPECT_THAT(refusal_of({at(0, 6), {1, 2, 3}, at(11, 3), {1, 1, 3}, at(6, 6)}), HasSubstr("overlaps the filter"));
  // The product of these sides wraps to 0.
  EXPECT_THAT(refusal_of({{}, {1, 1ULL << 32U, 1ULL << 32U}, at(12, 3), {1, 1, 3}, {}}), HasSubstr("the input has 0"));
}

TEST(Conv, EveryRowIsRight) {
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 3});
    workloads::Context context{tasks};
    for (const std::uint64_t size : {0, 1, 9}) expect_right_conv_rows(size, context);
  }
}

class ConvCommand : public ::testing::Test {
 protected:
  std::vector<float> output_of(const std::string& input, const std::string& filter) {
    folder.write("in.txt", input);
    folder.write("filter.txt", filter);
    folder.run(context, "in.txt", "filter.txt", "out.txt");
    const auto output = workloads::read_array(folder.path("out.txt"), {.types = workloads::types_of<float>});
    std::filesystem::remove(folder.path("out.txt"));
    return {output.values<float>().begin(), output.values<float>().end()};
  }

  std::string refusal_of(const std::string& input, const std::string& filter) {
    return thrown<workloads::InputError>([&] { output_of(input, filter); });
  }

  TaskSystem tasks{{.threads = 2}};
  workloads::Context context{tasks};
  ConvFolder folder;
};

TEST_F(ConvCommand, ConvolvesAVolume) { folder.expect_right_volume(context); }

TEST_F(ConvCommand, ConvolvesText) {
  EXPECT_THAT(output_of("1,2,3\n4,5,6\n", "0 0 0\n0 1 10\n100 0 0\n"), ElementsAre(21, 432, 503, 54, 65, 6));
  EXPECT_THAT(output_of("1,2,3\n4,5,6\n", "2\n"), ElementsAre(2, 4, 6, 8, 10, 12));
  for (const char* signal : {"1\n2\n3\n", "1 2 3\n"}) {
    for (const char* filter : {"1\n10\n100\n", "1 10 100\n"}) {
      EXPECT_THAT(output_of(signal, filter), ElementsAre(210, 321, 32));
    }
  }
}

TEST_F(ConvCommand, RefusesWhatDoesNotFitAndWritesNothing) {
  EXPECT_THAT(refusal_of("1 2\n3 4\n", "1 2 3\n4 5 6\n"), HasSubstr("filter.txt: the filter's shape is 2 x 3"));
  EXPECT_THAT(refusal_of("1 2\n3 4\n", "1 2 3 4 5 6 7 8 9 1 2 3 4 5 6 7 8\n"), HasSubstr("at most 15"));
  EXPECT_THAT(refusal_of("1\n2\n", "1 2 3\n4 5 6\n7 8 9\n"), HasSubstr("filter.txt is 2D (3 x 3)"));
  EXPECT_THAT(refusal_of("1 2\n3 4\n", "1 nan 3\n"), HasSubstr("filter.txt"));
  folder.save("4d.npy", {1, 1, 1, 2}, std::vector<float>{1, 2});
  folder.write("filter.txt", "1 2 3\n");
  const auto refusal_with = [&](const char* input, const char* algorithm) {
    return thrown<workloads::InputError>([&] { folder.run(context, input, "filter.txt", "out.txt", algorithm); });
  };
  EXPECT_THAT(refusal_with("4d.npy", "tuned"), HasSubstr("at most 3 dimensions"));
  EXPECT_THAT(refusal_with("in.txt", "fft"), HasSubstr("tuned or naive"));
  EXPECT_EQ(folder.file_count(), 3);
}

}  // namespace
}  // namespace weft::testing
