#pragma once

#include "conv/bench/conv.hpp"
#include "files/array.hpp"
#include "support/command.hpp"
#include "support/scratch_folder.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace weft::testing {

using kernels::ConvSides;
using workloads::conv::Problem;

inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

inline std::array<std::size_t, 3> listed(const ConvSides& sides) { return {sides.depth, sides.height, sides.width}; }

/// A problem in host memory, with its output poisoned.
struct ConvCase {
  explicit ConvCase(const Problem& wanted)
      : problem(wanted), filter(wanted.filter()), input(wanted.sides.count()), output(input.size(), not_a_number) {
    for (std::size_t i = 0; i < input.size(); ++i) input[i] = problem.input(i);
  }

  [[nodiscard]] kernels::ConvOperands operands() {
    return {input, problem.sides, filter, problem.filter_sides, output};
  }

  /// Compares every output with the serial sum in double. Where that is NaN, the output must be.
  [[nodiscard]] ::testing::AssertionResult is_right() const {
    const auto& [sides, taps, seed] = problem;
    const float tolerance = problem.tolerance();
    for (std::size_t i = 0; i < output.size(); ++i) {
      const auto exact = static_cast<float>(workloads::conv::exact_output(input.data(), sides, filter.data(), taps, i));
      if (std::isnan(exact) ? std::isnan(output[i]) : workloads::conv::is_close(output[i], exact, tolerance)) continue;
      return ::testing::AssertionFailure() << sides.depth << " x " << sides.height << " x " << sides.width << " under "
                                           << taps.depth << " x " << taps.height << " x " << taps.width << ": "
                                           << workloads::conv::describe_wrong_output(sides, i, output[i], exact);
    }
    return ::testing::AssertionSuccess();
  }

  Problem problem;
  std::vector<float> filter;
  std::vector<float> input;
  std::vector<float> output;
};

/// Every square and cubic filter on sides of 0, of 1, smaller than the filter, odd, and just past a tile. Then filters
/// and inputs whose sides all differ.
inline std::vector<Problem> awkward_problems() {
  std::vector<Problem> problems;
  const auto add = [&](ConvSides sides, ConvSides taps) { problems.push_back({sides, taps, problems.size() + 1}); };
  for (std::size_t k = 1; k <= kernels::conv_widest_filter; k += 2) {
    for (const ConvSides sides : {ConvSides{1, 0, 5},
                                  {1, 5, 0},
                                  {1, 1, 1},
                                  {1, 1, 1061},
                                  {1, 70, 1},
                                  {1, 3, 2},
                                  {1, 67, 131},
                                  {1, 65, 132},
                                  {1, 17, 532}}) {
      add(sides, {1, k, k});
    }
    for (const ConvSides sides :
         {ConvSides{0, 2, 2}, {1, 1, 1}, {35, 1, 1}, {1, 9, 8}, {2, 3, 4}, {17, 5, 7}, {3, 18, 68}}) {
      add(sides, {k, k, k});
    }
  }
  std::mt19937 random(7);
  const auto up_to = [&](std::size_t most) { return 1 + random() % most; };
  for (int i = 0; i < 48; ++i) {
    add({up_to(5), up_to(24), up_to(80)}, {2 * up_to(8) - 1, 2 * up_to(8) - 1, 2 * up_to(8) - 1});
  }
  return problems;
}

/// Takes each test and algorithm through what the harness does: poison must fail the check, and every side pass it.
inline void expect_right_conv_rows(std::uint64_t size, workloads::Context& context) {
  workloads::Registry registry = workloads::built_in_workloads();
  for (const workloads::conv::Kind& kind : workloads::conv::kinds) {
    const workloads::Path& path = context.gpu == nullptr ? registry.test(kind.name).cpu : registry.test(kind.name).cuda;
    for (const workloads::Algorithm& algorithm : path.algorithms) {
      SCOPED_TRACE(std::string(kind.name) + " " + algorithm.name + " " + std::to_string(size));
      const auto benchmark = path.make({.algorithm = algorithm.name, .size = size, .threads = 3}, context);
      const auto verdict = [&] { return benchmark->check(context).value_or("right"); };
      benchmark->poison(context);
      EXPECT_EQ(verdict() == "right", size == 0);
      for (int run = 0; run < 2; ++run) static_cast<void>(benchmark->run(context));
      EXPECT_EQ(verdict(), "right");
      benchmark->poison(context);
      static_cast<void>(benchmark->references(context.tasks.variant()).front().run());
      EXPECT_EQ(verdict(), "right");
    }
  }
}

/// `weft conv` on the files of a folder.
class ConvFolder : public ScratchFolder {
 public:
  void save(const std::string& name, const workloads::Shape& shape, std::span<const float> values) const {
    workloads::OutputFile file(path(name));
    workloads::write_array(file, workloads::type_of<float>, shape, std::as_bytes(values));
  }

  void run(workloads::Context& context, const std::string& input, const std::string& filter, const std::string& output,
           const std::string& algorithm = "tuned") const {
    call_command(
        "conv", context,
        {{"--input", path(input)}, {"--filter", path(filter)}, {"--output", path(output)}, {"--algorithm", algorithm}});
  }

  void expect_right_volume(workloads::Context& context) const {
    ConvCase volume({{6, 9, 14}, {3, 7, 5}});
    save("in.npy", {6, 9, 14}, volume.input);
    save("filter.npy", {3, 7, 5}, volume.filter);
    for (const std::string algorithm : {"tuned", "naive"}) {
      run(context, "in.npy", "filter.npy", algorithm + ".npy", algorithm);
      const workloads::Array output =
          workloads::read_array(path(algorithm + ".npy"), {.types = workloads::types_of<float>});
      ASSERT_EQ(output.shape(), (workloads::Shape{6, 9, 14}));
      std::ranges::copy(output.values<float>(), volume.output.begin());
      EXPECT_TRUE(volume.is_right());
    }
  }
};

}  // namespace weft::testing
