#include "stencil/bench/command.hpp"
#include "stencil/bench/host_grids.hpp"
#include "stencil/bench/on_cpu.hpp"
#include "support/command.hpp"
#include "support/every_side.hpp"
#include "support/instruction_sets.hpp"
#include "support/scratch_folder.hpp"
#include "support/variants.hpp"
#include "support/wait_unseen.hpp"
#include "workloads/stencil/grid.hpp"

#include <weft/workloads/stencil.hpp>

namespace weft::workloads::stencil_workload {
namespace {

using testing::Grid;

class Stencil : public ::testing::Test {
 protected:
  std::string run_on(const Shape& shape, const std::vector<float>& cells, testing::Flags flags) {
    OutputFile input(folder.path("in.npy"));
    write_array(input, ElementType::float32, shape, std::as_bytes(std::span(cells)));
    flags.insert({{"--input", folder.path("in.npy")}, {"--output", folder.path("out.npy")}});
    return testing::run_command("stencil", context, flags);
  }

  TaskSystem tasks{{.variant = Variant::sleep, .threads = 3}};
  Context context{tasks};
  testing::ScratchFolder folder;
};

template <class T>
void expect_kernels_right() {
  for (const Sides& sides : testing::awkward_sides()) {
    Grid<T> grid(sides, 1);
    const kernels::StencilSlab<T> slab{grid.input.data(), grid.output.data(), sides[0], sides[1], sides[2]};
    kernels::stencil_plain(slab, 0, slab.rows);
    grid.expect_right("plain");
    for (const kernels::InstructionSet set : testing::instruction_sets()) {
      for (const std::size_t cut : {std::size_t{0}, slab.rows / 2, slab.rows - std::min<std::size_t>(slab.rows, 1)}) {
        kernels::stencil_vector(slab, 0, cut, kernels::Stores::cached, set);
        kernels::stencil_vector(slab, cut, slab.rows, kernels::Stores::streaming, set);
        grid.expect_right(std::string(to_string(set)));
      }
    }
  }
}

TEST(StencilKernels, AreRightWithEveryInstructionSet) {
  expect_kernels_right<float>();
  expect_kernels_right<double>();
}

template <class T>
void expect_passes_right() {
  std::vector<T> rings;
  for (const Sides& sides : testing::awkward_sides()) {
    for (const std::size_t steps : {2, 3, 4}) {
      Grid<T> grid(sides, steps);
      const auto [planes, rows, columns] = sides;
      for (const kernels::InstructionSet set : testing::instruction_sets()) {
        for (const std::size_t cuts : {1, 2, 5}) {
          for (std::size_t tile = 0; tile < cuts * cuts; ++tile) {
            const std::size_t slab = tile / cuts;
            const std::size_t band = tile % cuts;
            std::ranges::fill(rings, std::numeric_limits<T>::quiet_NaN());
            kernels::stencil_pass<T>({{grid.input.data(), grid.output.data(), planes, rows, columns,
                                       planes * slab / cuts, planes * (slab + 1) / cuts},
                                      steps},
                                     rows * band / cuts, rows * (band + 1) / cuts, rings,
                                     tile % 2 == 0 ? kernels::Stores::streaming : kernels::Stores::cached, set);
          }
          grid.expect_right(std::string(to_string(set)));
        }
      }
    }
  }
}

TEST(StencilKernels, GiveTheSameBitsInPassesOfSeveralSteps) {
  expect_passes_right<float>();
  expect_passes_right<double>();
}

TEST(StencilLaunches, AreRightAndLackNoEdgeInPasses) {
  TaskSystem tasks({.variant = Variant::sleep, .threads = 3, .check_deps = true});
  for (const std::size_t count : {3, 7, 10}) {
    Grid<float> grid({60, 35, 130}, count);
    for (const std::size_t per_pass : {2, 3, 4}) {
      Steps<float> steps(grid.input, grid.output, grid.sides, count);
      steps.per_pass = per_pass;
      tasks.wait(launch_steps(tasks, with_spare(steps), CpuMethod::tuned));
      grid.expect_right(std::to_string(per_pass) + " a pass");
    }
  }
  EXPECT_EQ(tasks.missing_edges(), 0);
}

TEST_F(Stencil, TakesAnySidesAndSteps) {
  for (const Sides& sides : testing::awkward_sides()) {
    for (const std::size_t steps : {0, 1, 2, 5}) {
      Grid<double> grid(sides, steps);
      tasks.wait(stencil(tasks, grid.input, grid.output, sides, steps));
      grid.expect_right("tuned");
    }
  }
}

TEST(StencilLaunches, AreRightInManySlabsUnderEveryVariant) {
  for (const Sides& sides : {Sides{37, 150, 121}, Sides{4, 300, 301}}) {
    Grid<float> grid(sides, 7);
    for (const Variant variant : testing::all_variants) {
      TaskSystem tasks({.variant = variant, .threads = 4});
      std::vector<float> input(grid.input.size());
      const Event arrived = tasks.event();
      const Launch done = stencil(tasks, input, grid.output, sides, grid.steps, {.after = {arrived}});
      std::ranges::copy(grid.input, input.begin());
      arrived.set();
      tasks.wait(done);
      grid.expect_right(std::string(to_string(variant)));
    }
  }
}

TEST(StencilLaunches, LackNoEdgeAndShareOnlyTheCallersMemoryWithOtherCalls) {
  TaskSystem tasks({.variant = Variant::sleep, .threads = 2, .log_level = LogLevel::off, .check_deps = true});
  std::vector grids(4, Grid<float>({30, 100, 100}, 5));
  const auto launch = [&](Grid<float>& grid) {
    return stencil(tasks, grid.input, grid.output, grid.sides, grid.steps);
  };
  for (Grid<float>& grid : grids) testing::wait_unseen(tasks, launch(grid));
  EXPECT_EQ(tasks.missing_edges(), 0);
  tasks.wait(launch(grids[0]));
  EXPECT_GT(tasks.missing_edges(), 0);
}

TEST_F(Stencil, AHeldSlabHoldsUpOnlyWhatItCanReach) {
  constexpr std::size_t slabs = 9;
  constexpr std::size_t held = 4;
  Grid<float> grid({18, 4, 5}, 4);
  const Event release = tasks.event();
  std::vector<Launch> made;
  const auto launch_slab = [&](const kernels::StencilSlab<float>& slab, LaunchOptions options) {
    if (made.size() == held) options.after.push_back(release);
    return made.emplace_back(
        tasks.launch(1, [slab](std::size_t) { kernels::stencil_plain(slab, 0, slab.rows); }, options));
  };
  const Steps<float> steps = with_spare<float>({grid.input, grid.output, grid.sides, grid.steps});
  const Launch done = launch_slabs(steps, slabs, {}, launch_slab, [&](const LaunchOptions& options) {
    return tasks.launch(0, [](std::size_t) {}, options);
  });

  const auto is_reached = [](std::size_t i) { return i % slabs + i / slabs >= held && i % slabs <= held + i / slabs; };
  for (std::size_t i = 0; i < made.size(); ++i) {
    if (!is_reached(i)) tasks.wait(made[i]);
  }
  for (std::size_t i = 0; i < made.size(); ++i) EXPECT_EQ(made[i].status() == Status::pending, is_reached(i)) << i;
  release.set();
  tasks.wait(done);
  grid.expect_right("held");
}

TEST_F(Stencil, RefusesGridsThatDoNotFit) {
  std::vector<float> one(24);
  std::vector<float> other(24);
  EXPECT_THROW(stencil(tasks, one, other, {2, 3, 5}), std::invalid_argument);
  EXPECT_THROW(stencil(tasks, one, std::span(other).first(23), {2, 3, 4}), std::invalid_argument);
  EXPECT_THROW(stencil(tasks, one, one, {2, 3, 4}), std::invalid_argument);
  EXPECT_THROW(stencil(tasks, one, other, {(1UL << 63U) + 3, 2, 4}), std::invalid_argument);
}

TEST(StencilRows, AreRightOnEverySide) {
  for (const Variant variant : testing::all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 2});
    Context context{tasks};
    const auto steps = [](const char* count) { return testing::arguments_of({{"--steps", count}}); };
    for (const Case& wanted : {
             Case{.algorithm = "tuned", .size = 1},
             Case{.algorithm = "tuned", .size = 21, .fill = Fill::ones, .threads = 2, .arguments = steps("100")},
             Case{.algorithm = "naive", .type = "double", .size = 53, .threads = 2, .arguments = steps("4")},
         }) {
      testing::expect_every_side_right(*cpu_maker()(wanted, context), context);
    }
  }
}

TEST_F(Stencil, TheCheckNoticesOneBit) {
  const Case wanted{.size = 6};
  Fixture fixture(wanted, context);
  const auto grids = HostGrids<float>::in(fixture);
  const Steps<float>& steps = grids.steps;
  kernels::stencil_plain(steps.whole(0), 0, 6);
  ASSERT_FALSE(grids.check(tasks));
  steps.output[51] = std::nextafter(steps.output[51], 10.0F);
  EXPECT_TRUE(grids.check(tasks).value_or("").starts_with("cell [1][2][3] is"));
}

TEST_F(Stencil, RowsRefuseWhatTheyCannotCheck) {
  const auto make = [&](std::uint64_t size, const testing::Flags& flags) {
    static_cast<void>(
        cpu_maker()({.algorithm = "tuned", .size = size, .arguments = testing::arguments_of(flags)}, context));
  };
  EXPECT_THROW(make(4, {{"--steps", "101"}}), InputError);
  EXPECT_THROW(make(4, {{"--block-size", "3"}}), InputError);
  EXPECT_THROW(make(1UL << 32U, {}), InputError);
  EXPECT_THROW(make(10'000, {}), Unavailable);
}

TEST_F(Stencil, TheCommandStepsAUsersGrid) {
  Grid<float> grid({5, 7, 9}, 3);
  for (const char* algorithm : {"tuned", "naive"}) {
    ASSERT_EQ(run_on({5, 7, 9}, grid.input, {{"--steps", "3"}, {"--algorithm", algorithm}}), "");
    const Array result = read_array(folder.path("out.npy"), {.types = types_of<double, float>});
    ASSERT_EQ(result.shape(), (Shape{5, 7, 9}));
    std::ranges::copy(result.values<float>(), grid.output.begin());
    grid.expect_right(algorithm);
    std::filesystem::remove(folder.path("out.npy"));
  }
}

TEST_F(Stencil, TheCommandRefusesAMatrixAndWarnsOfOverflow) {
  const std::vector<float> ones(216, 1);
  const std::string said = run_on({6, 36}, ones, {});
  EXPECT_TRUE(said.starts_with("refused: ") && said.find("6 x 36") != std::string::npos) << said;
  EXPECT_TRUE(run_on({6, 6, 6}, ones, {{"--algorithm", "shared"}}).starts_with("refused: --algorithm shared needs"));
  EXPECT_EQ(folder.file_count(), 1);

  ::testing::internal::CaptureStderr();
  EXPECT_EQ(run_on({6, 6, 6}, ones, {{"--steps", "100"}}), "");
  EXPECT_NE(::testing::internal::GetCapturedStderr().find("overflowed float"), std::string::npos);
}

}  // namespace
}  // namespace weft::workloads::stencil_workload
