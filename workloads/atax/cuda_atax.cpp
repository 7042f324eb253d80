#include "atax/cuda_atax.hpp"

#include "atax/command.hpp"
#include "support/declared.hpp"
#include "support/launch_and_sync.hpp"

#include <weft/kernels/atax_cuda.hpp>
#include <weft/kernels/detail/textbook_cuda.hpp>
#include <weft/workloads/atax_cuda.hpp>

namespace weft::workloads {
namespace atax_workload {
namespace {

template <class T>
std::size_t scratch_bytes(kernels::MatrixView<T> a, Method method) {
  if (method == Method::atomic) return a.columns * sizeof(double);
  return kernels::atax_scratch_size<T>(a.rows, a.columns) * sizeof(T);
}

template <class T>
std::span<T> as_span_of(std::span<std::byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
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
  const auto enqueue = [arrays = operands_, method = method_, scratch = scratch_](cudaStream_t stream) {
    if (method == Method::atomic) {
      kernels::atax_atomic(arrays.matrix(), arrays.x, arrays.y, as_span_of<double>(scratch->span()), stream);
    } else {
      kernels::atax(arrays.matrix(), arrays.x, arrays.y, as_span_of<T>(scratch->span()), stream);
    }
  };
  return gpu.launch(enqueue, declared(options, "atax", {operands_.a, operands_.x}, {operands_.y, scratch_->span()}),
                    where);
}

template class CudaAtax<float>;
template class CudaAtax<double>;

void add_cuda_to(Registry& registry) {
  registry.test("atax").cuda.make = make_cuda_benchmark;
  registry.command("atax").cuda = command_with(compute_on_gpu, make_cuda_benchmark);
}

}  // namespace atax_workload

Launch atax(cuda::Device& gpu, std::span<const float> a, std::span<const float> x, std::span<float> y,
            const LaunchOptions& options, std::source_location where) {
  using namespace atax_workload;
  return CudaAtax<float>(gpu, {a, x, y}, Method::tuned).launch(gpu, options, where);
}

Launch atax(cuda::Device& gpu, std::span<const double> a, std::span<const double> x, std::span<double> y,
            const LaunchOptions& options, std::source_location where) {
  using namespace atax_workload;
  return CudaAtax<double>(gpu, {a, x, y}, Method::tuned).launch(gpu, options, where);
}

}  // namespace weft::workloads
