#include "stencil/bench/on_gpu.hpp"

#include "interface/chosen.hpp"
#include "interface/errors.hpp"
#include "stencil/bench/command.hpp"
#include "stencil/bench/on_ranks.hpp"
#include "support/launch_and_sync.hpp"

#include <weft/cuda/error.hpp>

namespace weft::workloads::stencil_workload {
namespace {

/// What `launch_share` needs of a device. Planes travel through pinned memory, and the flow orders its uses.
template <class T>
class GpuOfRank {
 public:
  static constexpr std::size_t steps_per_pass = 1;

  GpuOfRank(Ranks& ranks, cuda::Device& gpu, const Share& share, const CudaMethod& method)
      : ranks_(ranks),
        gpu_(gpu),
        share_(share),
        method_(method),
        pinned_(gpu.pinned_buffer<T>(4 * share.halo * share.plane_cells())) {}

  void launch(const kernels::StencilSlab<T>& slab, const LaunchOptions& options) {
    gpu_.launch(
        [slab, method = method_](cudaStream_t stream) { kernels::stencil(slab, stream, method.kernel, method.block); },
        options);
  }
  [[nodiscard]] Launch send(std::span<const T> planes, std::size_t side, const LaunchOptions& options) {
    const std::span<T> staged = staging(side, planes.size());
    copy(planes, staged, options.name);
    return ranks_.send(std::as_bytes(staged), *share_.neighbours[side], halo_tag, options,
                       std::source_location::current());
  }
  void receive(std::span<T> planes, std::size_t side, const LaunchOptions& options) {
    const std::span<T> staged = staging(2 + side, planes.size());
    ranks_.receive(std::as_writable_bytes(staged), *share_.neighbours[side], halo_tag, options,
                   std::source_location::current());
    copy(staged, planes, options.name);
  }

 private:
  [[nodiscard]] std::span<T> staging(std::size_t slot, std::size_t cells) const {
    return pinned_.span().subspan(slot * share_.halo * share_.plane_cells(), cells);
  }

  void copy(std::span<const T> from, std::span<T> to, const std::string& name) {
    const auto enqueue = [from, to](cudaStream_t stream) {
      cuda::check(cudaMemcpyAsync(to.data(), from.data(), from.size_bytes(), cudaMemcpyDefault, stream),
                  "copying a halo");
    };
    gpu_.launch(enqueue, {.name = name + " copy", .priority = Priority::high, .reads = {from}, .writes = {to}});
  }

  Ranks& ranks_;
  cuda::Device& gpu_;
  const Share& share_;
  CudaMethod method_;
  cuda::PinnedBuffer<T> pinned_;
};

void run_rank_on_gpu(const Arguments& arguments, Ranks& ranks, const CudaMethod& method) {
  TaskSystem& tasks = ranks.tasks();
  cuda::Device gpu(tasks, gpu_of_rank(cuda::device_count()));
  // The GPU takes one step in a pass, as the naive method does.
  run_on_ranks(arguments, ranks, CpuMethod::naive, [&](const Share& share, Array& grid, std::size_t count) {
    grid.visit<float, double>([&]<class T>(std::span<T> cells) {
      const auto first = gpu.device_buffer<T>(cells.size());
      const auto second = gpu.device_buffer<T>(cells.size());
      std::array grids{first.span(), second.span()};
      GpuOfRank<T> device(ranks, gpu, share, method);
      tasks.wait(gpu.upload<T>(cells, grids[0], {.name = "stencil upload"}));
      tasks.wait(launch_share(tasks, share, grids, count, 1, device));
      tasks.wait(gpu.download<T>(grids[0], cells, {.name = "stencil download"}));
    });
  });
}

bool run_on_gpu(const Arguments& arguments, Context& context, std::ostream& /*out*/) {
  const CudaMethod method = cuda_method_of(arguments.text("--algorithm"), arguments);
  if (has_other_ranks()) {
    run_as_rank(context.tasks, [&](Ranks& ranks) { run_rank_on_gpu(arguments, ranks, method); });
    return true;
  }
  cuda::Device& gpu = *context.gpu;
  run_on_files(arguments, [&](Array& grid, std::size_t count) {
    const Shape& shape = grid.shape();
    grid.visit<float, double>([&]<class T>(std::span<T> cells) {
      const auto input = gpu.device_buffer<T>(cells.size());
      const auto output = gpu.device_buffer<T>(cells.size());
      const Steps<T> steps = with_spare<T>({input.span(), output.span(), {shape[0], shape[1], shape[2]}, count}, gpu);
      launch_and_sync(context.tasks, [&] {
        const Launch sent = gpu.upload<T>(cells, input.span(), {.name = "stencil upload"});
        const Launch computed = launch_steps(gpu, steps, method, {.after = {sent}});
        gpu.download<T>(output.span(), cells, {.name = "stencil download", .after = {computed}});
      });
    });
  });
  return true;
}

}  // namespace

CudaMethod cuda_method_of(const std::string& algorithm, const Arguments& arguments) {
  using enum kernels::StencilKernel;
  return {chosen<kernels::StencilKernel>("--algorithm", algorithm,
                                         {{"tuned", tuned}, {"naive", naive}, {"shared", shared}}),
          block_of(arguments)};
}

void add_cuda_to(Registry& registry) {
  registry.test("stencil").cuda.make = cuda_maker();
  registry.command("stencil").cuda = run_on_gpu;
}

}  // namespace weft::workloads::stencil_workload
