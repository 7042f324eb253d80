#include "stencil/bench/command.hpp"
#include "stencil/cuda_stencil.hpp"
#include "support/command.hpp"
#include "support/every_side_on_gpu.hpp"
#include "support/gpu_fixture.hpp"
#include "support/scratch_folder.hpp"
#include "workloads/stencil/grid.hpp"

#include <weft/workloads/stencil_cuda.hpp>

namespace weft::workloads::stencil_workload {
namespace {

using kernels::StencilKernel;
using testing::Grid;

/// Runs the public function if there is no method. The grids lie `offset` cells past an aligned address.
template <class T>
void expect_right(Context& context, Grid<T>& grid, const std::optional<CudaMethod>& method, std::size_t offset = 0) {
  cuda::Device& gpu = *context.gpu;
  const auto input_buffer = gpu.device_buffer<T>(grid.input.size() + offset);
  const auto output_buffer = gpu.device_buffer<T>(grid.input.size() + offset);
  const std::span<T> input = input_buffer.span().subspan(offset);
  const std::span<T> output = output_buffer.span().subspan(offset);
  const LaunchOptions options{.after = {gpu.upload<T>(grid.input, input), gpu.upload<T>(grid.output, output)}};
  const Launch done =
      method ? launch_steps(gpu, with_spare<T>({input, output, grid.sides, grid.steps}, gpu), *method, options)
             : stencil(gpu, input, output, grid.sides, grid.steps, options);
  context.tasks.wait(gpu.download<T>(output, grid.output, {.after = {done}}));
  grid.expect_right(method ? "kernel " + std::to_string(static_cast<int>(method->kernel)) + ", block " +
                                 std::to_string(method->block)
                           : "public");
}

using GpuStencil = testing::GpuFixture;

constexpr std::array all_kernels{StencilKernel::tuned, StencilKernel::naive, StencilKernel::shared};

TEST_F(GpuStencil, EveryKernelAndBlockTakesAnySides) {
  for (const Sides& sides : testing::awkward_sides()) {
    Grid<float> floats(sides, 1);
    Grid<double> doubles(sides, 1);
    for (const StencilKernel kernel : all_kernels) {
      for (const unsigned block : {1, 2, 4, 8}) expect_right(context, floats, CudaMethod{kernel, block});
      expect_right(context, doubles, CudaMethod{kernel});
    }
    expect_right(context, floats, {}, 1);
  }
}

TEST_F(GpuStencil, TakesAnyNumberOfSteps) {
  for (const std::size_t steps : {0, 2, 5}) {
    Grid<double> grid({11, 13, 20}, steps);
    expect_right(context, grid, {});
  }
}

TEST_F(GpuStencil, IsRightInManySlabs) {
  for (const Sides& sides : {Sides{45, 20, 36}, Sides{5, 9, 11}}) {
    Grid<float> grid(sides, 9);
    for (const StencilKernel kernel : all_kernels) expect_right(context, grid, CudaMethod{kernel, 4, 1});
  }
}

TEST_F(GpuStencil, TakesSidesLongerThanAGridOfBlocks) {
  for (const Sides& sides : {Sides{66'000, 3, 3}, Sides{3, 66'000, 3}}) {
    Grid<float> grid(sides, 1);
    expect_right(context, grid, CudaMethod{StencilKernel::naive, 1});
    expect_right(context, grid, {});
  }
}

TEST(GpuStencilRows, AreRightOnEverySide) {
  SKIP_WITHOUT_GPU();
  testing::expect_every_side_right_on_gpu(
      cuda_maker(), {.algorithm = "tuned", .size = 36, .arguments = testing::arguments_of({{"--steps", "4"}})});
}

TEST_F(GpuStencil, TheCommandStepsAUsersGrid) {
  Grid<float> grid({5, 7, 9}, 3);
  const testing::ScratchFolder folder;
  OutputFile input(folder.path("in.npy"));
  write_array(input, ElementType::float32, {5, 7, 9}, std::as_bytes(std::span(grid.input)));
  const testing::Flags flags{{"--input", input.path()}, {"--steps", "3"}, {"--output", folder.path("out.npy")}};
  ASSERT_EQ(testing::run_command("stencil", context, flags), "");
  const Array result = read_array(folder.path("out.npy"), {.types = types_of<float>});
  std::ranges::copy(result.values<float>(), grid.output.begin());
  grid.expect_right("command");
}

}  // namespace
}  // namespace weft::workloads::stencil_workload
