#include "scan/bench/command.hpp"
#include "scan/bench/cuda_launches.hpp"
#include "support/launch_and_sync.hpp"

#include <weft/workloads/scan_cuda.hpp>

namespace weft::workloads::scan {
namespace {

template <class T>
void scan_on_gpu(Context& context, Method method, kernels::ScanKind kind, std::span<T> values) {
  cuda::Device& gpu = *context.gpu;
  if (method == Method::tuned) {
    return launch_and_sync(context.tasks, [&] {
      detail::launch_scan<T>(context.tasks, gpu, values, values, kind, {}, std::source_location::current());
    });
  }
  const auto input = gpu.device_buffer<T>(values.size());
  const auto output = gpu.device_buffer<T>(values.size());
  const auto spare = gpu.device_buffer<T>(method == Method::naive ? values.size() : 0);
  launch_and_sync(context.tasks, [&] {
    Launch last = gpu.upload(values, input.span(), {.name = "scan upload"});
    for (const auto& pass : plan_passes<T>(method, kind, input.span(), output.span(), spare.span())) {
      last = launch_pass(gpu, pass, default_block_size, last);
    }
    gpu.download(output.span(), values, {.name = "scan download", .after = {last}});
  });
}

}  // namespace

bool run_on_gpu(const Arguments& arguments, Context& context, std::ostream& /*out*/) {
  return run_command(arguments, [&](Method method, kernels::ScanKind kind, auto values) {
    scan_on_gpu(context, method, kind, values);
  });
}

}  // namespace weft::workloads::scan
