#include "stencil/bench/command.hpp"

#include "interface/errors.hpp"
#include "interface/size_text.hpp"
#include "stencil/bench/on_cpu.hpp"
#include "stencil/bench/on_ranks.hpp"
#include "support/launch_and_sync.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>
#include <iostream>

namespace weft::workloads::stencil_workload {
namespace {

constexpr auto file_types = types_of<float, double>;
constexpr std::uint64_t most_steps = 10'000;

/// Starting a GPU takes as long as the CPU needs for this many bytes of grid, counted once for each step.
constexpr double gpu_start_bytes = 16e9;
/// And the way there and back, as long as this many steps.
constexpr double gpu_transfer_steps = 8;

bool prefers_cpu(const Arguments& arguments) {
  if (arguments.text("--algorithm") == "shared" || arguments.has("--block")) return false;
  std::error_code unknown;
  const auto bytes = static_cast<double>(std::filesystem::file_size(arguments.text("--input"), unknown));
  const auto steps = static_cast<double>(steps_of(arguments));
  return unknown || bytes * (steps - gpu_transfer_steps) < gpu_start_bytes;
}

void run_rank_on_cpu(const Arguments& arguments, Ranks& ranks, CpuMethod method) {
  run_on_ranks(arguments, ranks, method, [&](const Share& share, Array& cells, std::size_t count) {
    if (count == 0) return;
    Array other(cells.type(), cells.shape(), "this rank's second grid");
    cells.visit<float, double>([&]<class T>(std::span<T> first) {
      std::array grids{first, other.values<T>()};
      ranks.tasks().wait(launch_share_on_cpu(ranks, share, grids, count, method));
      if (grids[0].data() != first.data()) cells = std::move(other);
    });
  });
}

bool run_on_cpu(const Arguments& arguments, Context& context, std::ostream& /*out*/) {
  const CpuMethod method = cpu_method_named(arguments.text("--algorithm"));
  static_cast<void>(block_of(arguments));
  if (has_other_ranks()) {
    run_as_rank(context.tasks, [&](Ranks& ranks) { run_rank_on_cpu(arguments, ranks, method); });
    return true;
  }
  run_on_files(arguments, [&](Array& grid, std::size_t count) {
    const Shape& shape = grid.shape();
    Array result(grid.type(), shape);
    result.visit<float, double>([&]<class T>(std::span<T> output) {
      const Steps<T> steps =
          with_spare(in_passes<T>({grid.values<T>(), output, {shape[0], shape[1], shape[2]}, count}, method));
      launch_and_sync(context.tasks, [&] { launch_steps(context.tasks, steps, method); });
    });
    grid = std::move(result);
  });
  return true;
}

}  // namespace

unsigned block_of(const Arguments& arguments) {
  if (arguments.has("--block") && arguments.has("--block-size")) {
    throw InputError("--block and --block-size mean the same to the stencil; give one");
  }
  const std::string option = arguments.has("--block") ? "--block" : "--block-size";
  if (!arguments.has(option)) return 8;
  const std::uint64_t block = parse_size(arguments.text(option), option);
  if (block <= 8 && std::has_single_bit(block)) return static_cast<unsigned>(block);
  throw InputError(option + " must be 1, 2, 4 or 8 for the stencil, not " + arguments.text(option));
}

std::size_t steps_of(const Arguments& arguments) { return arguments.whole("--steps", 0, most_steps); }

ArrayRequest grid_request(const Arguments& arguments) {
  return {.types = file_types, .type = wanted_type(arguments), .rank = 3};
}

bool is_all_finite(const Array& grid) {
  return grid.visit<float, double>(
      [](auto cells) { return std::ranges::all_of(cells, [](auto cell) { return std::isfinite(cell); }); });
}

void warn_of_overflow(ElementType type) {
  std::cerr << "weft: warning: the result holds infinities or NaN, since values grow up to 4.8-fold in a step and "
            << "have overflowed " << type_name(type) << '\n';
}

void run_on_files(const Arguments& arguments, const std::function<void(Array&, std::size_t)>& compute) {
  const std::size_t steps = steps_of(arguments);
  OutputFile output(arguments.text("--output"));
  Array grid = read_array(arguments.text("--input"), grid_request(arguments));
  compute(grid, steps);
  write_array(output, grid);
  if (!is_all_finite(grid)) warn_of_overflow(grid.type());
}

void add_to(Registry& registry) {
  const Option block{"--block",
                     "On the GPU, 1, 2, 4 or 8: the side of shared's cube, or the others' warps. Default: 8"};
  registry.tests.push_back({
      .name = "stencil",
      .summary = "Each interior cell of a cube becomes 0.8 × the sum of its six neighbours",
      .size_unit = "cells a side",
      .types = {"float", "double"},
      .takes_fill = true,
      .options = {{"--steps", "How often the stencil is applied, with no barrier between steps", "1"},
                  block,
                  {"--block-size", "The size of a GPU block; for the stencil, the same as --block"}},
      .cpu = {{{"tuned"}, {"naive", true}}, {128, 512}, {128}, cpu_maker()},
      .cuda = {{{"tuned"}, {"naive", true}, {"shared", true}}, {128, 512}, {256}},
  });
  registry.commands.push_back({
      .name = "stencil",
      .summary = "Apply the six-point stencil to a 3D grid",
      .example = "weft stencil --input grid.npy --steps 10 -o out.npy",
      .options =
          {
              {.names = "--input", .help = "A .npy file of three dimensions", .is_required = true},
              {"--steps", "0 to " + std::to_string(most_steps), "1"},
              type_option(file_types),
              {"--algorithm", "tuned, naive, or on the GPU shared", "tuned"},
              block,
              {.names = "-o,--output", .help = "The .npy file for the result", .is_required = true},
          },
      .files = inputs_and_output({"--input"}),
      .prefers_cpu = prefers_cpu,
      .cpu = run_on_cpu,
  });
}

}  // namespace weft::workloads::stencil_workload
