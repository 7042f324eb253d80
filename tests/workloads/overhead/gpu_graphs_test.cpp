#include "benchmarks/gpu_graphs/gpu_graphs.hpp"
#include "support/cublas.hpp"
#include "support/every_side_on_gpu.hpp"

namespace weft::workloads::gpu_graphs {
namespace {

TEST(GpuGraphs, AreRightOnEverySide) {
  SKIP_WITHOUT_GPU();
  Registry registry;
  add_to(registry);
  add_cuda_to(registry);
  for (const auto& [name, size] :
       {std::pair{"gpu_wide_short", 5U}, {"gpu_loop", 7U}, {"gpu_cholesky", 2500U}, {"gpu_cholesky", 9000U}}) {
    const Path& path = registry.test(name).cuda;
    for (const Algorithm& algorithm : path.algorithms) {
      SCOPED_TRACE(name + (" " + algorithm.name));
      testing::expect_every_side_right_on_gpu(path.make, {.algorithm = algorithm.name, .size = size});
    }
  }
}

TEST(GpuGraphs, RecordCublasAndCusolver) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks;
  cuda::Device gpu(tasks);
  const std::vector<double> input{4, 2, 2, 2, 10, 7, 2, 7, 21};
  std::vector<double> factor(input.size());
  const auto matrix = gpu.device_buffer<double>(input.size());
  const Tile corner{matrix.data(), 1, 1, 3};
  const Tile below{matrix.data() + 1, 2, 1, 3};
  const Tile rest{matrix.data() + 4, 2, 2, 3};
  cuda::PerStream<Cublas> blas(gpu, [](cudaStream_t s) { return Cublas(s); });
  cuda::PerStream<Cusolver> solver(gpu, [&](cudaStream_t s) { return Cusolver(s, rest); });
  const Graph graph = tasks.record([&] {
    Launch last = gpu.upload<double>(input, matrix.span());
    last = gpu.launch([&](cudaStream_t s) { solver.local(s).factor(corner); }, {.after = {last}});
    last = gpu.launch([&](cudaStream_t s) { blas.local(s).solve(corner, below); }, {.after = {last}});
    last = gpu.launch([&](cudaStream_t s) { blas.local(s).subtract_product(below, below, rest); }, {.after = {last}});
    last = gpu.launch([&](cudaStream_t s) { solver.local(s).factor(rest); }, {.after = {last}});
    gpu.download<double>(matrix.span(), factor, {.after = {last}});
  });
  for (int replay = 0; replay < 2; ++replay) {
    tasks.wait(tasks.replay(graph));
    EXPECT_THAT(factor, ::testing::Pointwise(::testing::DoubleNear(1e-12), {2., 1., 1., 2., 3., 2., 2., 7., 4.}));
    std::ranges::fill(factor, 0);
  }
}

}  // namespace
}  // namespace weft::workloads::gpu_graphs
