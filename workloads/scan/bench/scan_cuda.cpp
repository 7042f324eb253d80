#include "interface/registry.hpp"
#include "scan/bench/command.hpp"
#include "scan/bench/cuda_benchmark.hpp"
#include "scan/bench/host_benchmark.hpp"
#include "support/launch_and_sync.hpp"

namespace weft::workloads::scan {
namespace {

template <template <class> class Typed>
auto maker(Rival rival) {
  return [rival](const Case& input, Context& context) { return make_typed<Typed>(input, rival, context); };
}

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

void add_cuda_to(Registry& registry) {
  registry.test("scan").cuda.make = maker<CudaBenchmark>(Rival::library);
  registry.test("scan_passes").cuda.make = maker<CudaBenchmark>(Rival::same_passes);
  registry.test("scan_host").cuda.make = maker<HostBenchmark>(Rival::library);
  registry.command("scan").cuda = [](const Arguments& arguments, Context& context, std::ostream&) {
    return run_command(arguments, [&](Method method, kernels::ScanKind kind, auto values) {
      scan_on_gpu(context, method, kind, values);
    });
  };
}

}  // namespace weft::workloads::scan
