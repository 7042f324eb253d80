#include "conv/bench/conv.hpp"
#include "conv/launches_cuda.hpp"
#include "support/launch_and_sync.hpp"

#include <weft/cuda.hpp>
#include <weft/kernels/conv_cuda.hpp>
#include <weft/kernels/detail/textbook_cuda.hpp>

namespace weft::workloads::conv {

void convolve_through_gpu(Context& context, Method method, const ConvOperands& on_host) {
  cuda::Device& gpu = *context.gpu;
  const auto input_buffer = gpu.device_buffer<float>(on_host.input.size());
  const auto output_buffer = gpu.device_buffer<float>(on_host.output.size());
  const std::span<float> input = input_buffer.span();
  const std::span<float> output = output_buffer.span();
  launch_and_sync(context.tasks, [&] {
    const Launch sent =
        gpu.upload<float>(on_host.input, input, {.name = "conv upload", .reads = {on_host.input}, .writes = {input}});
    const Launch done =
        launch(gpu, method, {input, on_host.sides, on_host.filter, on_host.filter_sides, output}, {.after = {sent}});
    gpu.download<float>(output, on_host.output,
                        {.name = "conv download", .after = {done}, .reads = {output}, .writes = {on_host.output}});
  });
}

Launch launch(cuda::Device& gpu, Method method, const ConvOperands& operands, const LaunchOptions& options,
              std::source_location where) {
  return launch(gpu, method == Method::naive ? kernels::convolve_naive : kernels::convolve, operands, options, where);
}

}  // namespace weft::workloads::conv
