#include "conv/bench/conv.hpp"
#include "interface/chosen.hpp"
#include "support/fixture.hpp"

#include <fmt/format.h>

namespace weft::workloads::conv {
namespace {

Parts on_cpu(Fixture& fixture, const Kind& kind) {
  const Problem problem = problem_of(kind, fixture.wanted);
  const Method method = method_named(fixture.wanted.algorithm);
  const std::size_t size = problem.sides.count();
  require_memory(size, 3 * sizeof(float));
  const std::span<const float> filter = *fixture.keep(problem.filter());
  const auto input = fixture.input(size, [=](std::size_t i) { return problem.input(i); });
  const auto expected = fixture.input(size, [=](std::size_t i) {
    return static_cast<float>(exact_output(input.data(), problem.sides, filter.data(), problem.filter_sides, i));
  });
  const ConvOperands all{input, problem.sides, filter, problem.filter_sides, fixture.output<float>(size)};

  const auto check = [=, tolerance = problem.tolerance()](Context&) -> Fault {
    for (std::size_t i = 0; i < size; ++i) {
      if (!is_close(all.output[i], expected[i], tolerance))
        return describe_wrong_output(all.sides, i, all.output[i], expected[i]);
    }
    return std::nullopt;
  };
  const auto on_peer = [=](const CpuPeer& peer) {
    return std::vector{wall_reference(peer.running("naive loop"), [=] {
      peer.for_ranges(all.sides.depth * all.sides.height, std::bind_front(kernels::conv_plain, all));
    })};
  };
  return {.run = timed_launch([=](Context& context) { return launch(context.tasks, method, all); }),
          .check = check,
          .on_peer = on_peer,
          .work = work_of(problem)};
}

/// The CPU's sides are those at which the plain loop takes under a second on one core.
Test test_of(const Kind& kind) {
  const bool is_image = kind.dimensions == 2;
  const bool is_wide = kind.filter_side > 7;
  const std::vector<Algorithm> algorithms{{"tuned"}, {"naive", true}};
  const std::uint64_t cpu_cube = is_wide ? 96 : 128;
  const std::uint64_t quick_cpu_cube = is_wide ? 20 : 32;
  return {
      .name = kind.name,
      .summary = fmt::format("{}D convolution with a filter {} wide", kind.dimensions, kind.filter_side),
      .size_unit = "elements a side",
      .cpu = {algorithms, {is_image ? 2048 : cpu_cube}, {is_image ? 256 : quick_cpu_cube}, maker(on_cpu, kind)},
      .cuda = {algorithms, {is_image ? 8192U : 512U}, {is_image ? 2048U : 128U}},
  };
}

}  // namespace

Method method_named(const std::string& algorithm) {
  return chosen<Method>("--algorithm", algorithm, {{"tuned", Method::tuned}, {"naive", Method::naive}});
}

Problem problem_of(const Kind& kind, const Case& wanted) {
  const bool is_image = kind.dimensions == 2;
  const std::uint64_t longest = is_image ? 1U << 24U : 1U << 16U;
  if (wanted.size > longest) {
    throw InputError(fmt::format("--size of {} is the length of a side, at most {}", kind.name, longest));
  }
  const auto sides = [&](std::size_t side) { return ConvSides{is_image ? 1 : side, side, side}; };
  return {sides(wanted.size), sides(kind.filter_side), wanted.seed};
}

Work work_of(const Problem& problem) {
  const auto outputs = static_cast<double>(problem.sides.count());
  return {.bytes = outputs * 2 * sizeof(float),
          .flops = outputs * 2 * static_cast<double>(problem.filter_sides.count())};
}

std::string describe_wrong_output(const ConvSides& sides, std::size_t index, float found, float expected) {
  const std::size_t row = index / sides.width;
  return fmt::format("plane {}, row {}, column {} is {}, not {}", row / sides.height, row % sides.height,
                     index % sides.width, found, expected);
}

void add_to(Registry& registry) {
  for (const Kind& kind : kinds) registry.tests.push_back(test_of(kind));
  registry.commands.push_back(describe_command());
}

}  // namespace weft::workloads::conv
