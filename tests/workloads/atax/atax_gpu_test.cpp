#include "atax/bench/benchmarks.hpp"
#include "atax/bench/cuda_atax.hpp"
#include "support/command.hpp"
#include "support/every_side_on_gpu.hpp"
#include "support/scratch_folder.hpp"
#include "workloads/atax/product.hpp"

#include <weft/workloads/atax_cuda.hpp>

#include <algorithm>
#include <bit>

namespace weft::workloads::atax_workload {
namespace {

using testing::Shapes;

/// A product's arrays on the device, `offset` elements past an aligned address.
template <class T>
struct OnDevice {
  OnDevice(cuda::Device& gpu, std::size_t rows, std::size_t columns, std::size_t offset = 0)
      : product(rows, columns),
        buffers{gpu.device_buffer<T>(rows * columns + offset), gpu.device_buffer<T>(columns + offset),
                gpu.device_buffer<T>(columns + offset)},
        a(buffers[0].span().subspan(offset)),
        x(buffers[1].span().subspan(offset)),
        y(buffers[2].span().subspan(offset)) {}

  std::vector<Launch> upload(cuda::Device& gpu) {
    return {gpu.upload<T>(product.a, a), gpu.upload<T>(product.x, x), gpu.upload<T>(product.y, y)};
  }
  Launch download(cuda::Device& gpu, const Launch& computed) {
    return gpu.download<T>(y, product.y, {.after = {computed}});
  }

  testing::Product<T> product;
  std::array<cuda::DeviceBuffer<T>, 3> buffers;
  std::span<T> a;
  std::span<T> x;
  std::span<T> y;
};

template <class T>
void expect_right_on(const Shapes& shapes, std::size_t offset = 0) {
  TaskSystem tasks({.threads = 2});
  cuda::Device gpu(tasks);
  for (const auto& [rows, columns] : shapes) {
    OnDevice<T> on(gpu, rows, columns, offset);
    tasks.wait(on.download(gpu, atax(gpu, on.a, on.x, on.y, {.after = on.upload(gpu)})));
    on.product.expect_right("tuned");
    if (on.a.size() > 100'000) continue;
    const CudaAtax<T> atomic(gpu, {on.a, on.x, on.y}, Method::atomic);
    tasks.wait(on.download(gpu, atomic.launch(gpu, {.after = on.upload(gpu)})));
    on.product.expect_right("atomic");
  }
}

/// The widths lie on both sides of each change in the layout, for both types.
TEST(GpuAtax, AgreesWithDoubleOnEveryLayout) {
  SKIP_WITHOUT_GPU();
  const Shapes shapes{{0, 0},    {0, 9},    {1, 1},     {9, 1},     {2100, 7},   {301, 13},   {70, 192},   {70, 193},
                      {70, 384}, {70, 385}, {35, 1540}, {17, 4000}, {5, 12'288}, {5, 12'289}, {3, 24'576}, {7, 24'580}};
  expect_right_on<float>(shapes);
  expect_right_on<double>(shapes);
  expect_right_on<float>({{33, 2000}, {3, 30'000}}, 1);
}

/// Several steps for each team; more slices than blocks run at once; more steps than one kernel takes.
TEST(GpuAtax, AgreesWithDoubleOnLargeShapes) {
  SKIP_WITHOUT_GPU();
  expect_right_on<float>({{1'000'000, 3}, {3, 1'000'000}, {3001, 4000}, {301, 30'001}});
  expect_right_on<double>({{1'000'000, 3}, {3, 1'000'000}, {2, 3'300'000}});
}

/// Blocks that share a row take that bit pattern to mean "not posted yet".
TEST(GpuAtax, EndsOnANanWithAllBitsSet) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.threads = 2});
  cuda::Device gpu(tasks);
  OnDevice<double> on(gpu, 3, 30'000);
  on.product.a[40'000] = std::bit_cast<double>(~std::uint64_t{0});
  std::ranges::fill(on.product.y, 0);
  tasks.wait(on.download(gpu, atax(gpu, on.a, on.x, on.y, {.after = on.upload(gpu)})));
  EXPECT_TRUE(std::ranges::all_of(on.product.y, [](double value) { return std::isnan(value); }));
}

TEST(GpuAtaxLarge, CarriesItsSumsFromKernelToKernel) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.threads = 2});
  cuda::Device gpu(tasks);
  Context context{tasks, &gpu};
  for (const auto& [rows, columns] : Shapes{{70'000'000, 1}, {550'000, 194}}) {
    const Arguments shape = testing::arguments_of({{"--columns", std::to_string(columns)}});
    const auto benchmark =
        cuda_maker()({.algorithm = "tuned", .type = "double", .size = rows, .arguments = shape}, context);
    benchmark->poison(context);
    static_cast<void>(benchmark->run(context));
    EXPECT_EQ(benchmark->check(context), std::nullopt) << rows;
  }
}

TEST(GpuAtax, RunsBesideAnotherAndFromARecording) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.threads = 2});
  cuda::Device gpu(tasks);
  OnDevice<float> one(gpu, 70, 25'000);
  OnDevice<float> other(gpu, 50, 60'000);
  one.upload(gpu);
  other.upload(gpu);
  tasks.sync();
  const auto both = [&] {
    atax(gpu, one.a, one.x, one.y);
    atax(gpu, other.a, other.x, other.y);
  };
  for (const bool records : {false, true}) {
    const Graph graph = records ? tasks.record(both) : Graph();
    records ? static_cast<void>(tasks.replay(graph)) : both();
    tasks.sync();
    for (OnDevice<float>* on : {&one, &other}) {
      tasks.wait(on->download(gpu, {}));
      on->product.expect_right(records ? "replayed" : "at once");
      on->upload(gpu);
    }
    tasks.sync();
  }
}

TEST(GpuAtaxRows, AreRightOnEverySide) {
  SKIP_WITHOUT_GPU();
  testing::expect_every_side_right_on_gpu(
      cuda_maker(),
      {.algorithm = "tuned", .type = "double", .size = 77, .arguments = testing::arguments_of({{"--columns", "900"}})});
  testing::expect_every_side_right_on_gpu(
      cuda_maker(), {.algorithm = "tuned", .arguments = testing::arguments_of({{"--dataset", "small"}})});
}

TEST(GpuAtax, TheCommandMultipliesUsersFiles) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.threads = 2});
  cuda::Device gpu(tasks);
  Context context{tasks, &gpu};
  const testing::ScratchFolder folder;
  folder.write("a", "1 2 3\n4 5 6\n");
  folder.write("x", "1 0 2\n");
  const testing::Flags files{
      {"--matrix", folder.path("a")}, {"--vector", folder.path("x")}, {"--output", folder.path("y")}};
  EXPECT_EQ(testing::run_command("atax", context, files), "");
  EXPECT_EQ(folder.read("y"), "71\n94\n117\n");
}

}  // namespace
}  // namespace weft::workloads::atax_workload
