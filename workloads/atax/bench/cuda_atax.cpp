#include "atax/bench/cuda_atax.hpp"

#include "atax/bench/command.hpp"
#include "atax/cuda_launch.hpp"
#include "support/launch_and_sync.hpp"

#include <weft/kernels/atax_cuda.hpp>
#include <weft/kernels/detail/textbook_cuda.hpp>

namespace weft::workloads::atax_workload {
namespace {

template <class T>
std::size_t scratch_bytes(kernels::MatrixView<T> a, Method method) {
  if (method == Method::atomic) return a.columns * sizeof(double);
  return kernels::atax_scratch_size<T>(a.rows, a.columns) * sizeof(T);
}

void compute_on_gpu(Context& context, Method method, const Array& a, const Array& x, Array& y) {
  cuda::Device& gpu = *context.gpu;
  y.visit<float, double>([&]<class T>(std::span<T> result) {
    const auto matrix = gpu.device_buffer<T>(a.size());
    const auto vector = gpu.device_buffer<T>(x.size());
    const auto product = gpu.device_buffer<T>(y.size());
    const CudaAtax<T> atax(gpu, {matrix.span(), vector.span(), product.span()}, method);
    launch_and_sync(context.tasks, [&] {
      const Launch sent_a = gpu.upload<T>(a.values<T>(), matrix.span(), {.name = "atax upload A"});
      const Launch sent_x = gpu.upload<T>(x.values<T>(), vector.span(), {.name = "atax upload x"});
      const Launch computed = atax.launch(gpu, {.after = {sent_a, sent_x}});
      gpu.download<T>(product.span(), result, {.name = "atax download", .after = {computed}});
    });
  });
}

}  // namespace

template <class T>
CudaAtax<T>::CudaAtax(cuda::Device& gpu, const Operands<T>& operands, Method method)
    : operands_(operands),
      method_(method),
      scratch_(std::make_shared<const cuda::DeviceBuffer<std::byte>>(
          gpu.device_buffer<std::byte>(scratch_bytes(operands.matrix(), method)))) {}

template <class T>
Launch CudaAtax<T>::launch(cuda::Device& gpu, const LaunchOptions& options, std::source_location where) const {
  if (method_ == Method::atomic) {
    return launch_kernel<T, double>(gpu, kernels::atax_atomic<T>, operands_, scratch_, options, where);
  }
  return launch_kernel<T, T>(gpu, kernels::atax<T>, operands_, scratch_, options, where);
}

template class CudaAtax<float>;
template class CudaAtax<double>;

void add_cuda_to(Registry& registry) {
  registry.test("atax").cuda.make = cuda_maker();
  registry.command("atax").cuda = command_with(compute_on_gpu, cuda_maker());
}

}  // namespace weft::workloads::atax_workload
