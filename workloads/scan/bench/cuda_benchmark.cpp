#include "scan/bench/benchmark.hpp"
#include "scan/bench/command.hpp"
#include "scan/bench/cuda_launches.hpp"
#include "scan/bench/device_problem.hpp"
#include "scan/bench/library_scan.hpp"
#include "support/device_fixture.hpp"

#include <weft/workloads/scan_cuda.hpp>

namespace weft::workloads::scan {
namespace {

/// The data stays on the device.
template <class T>
Parts on_gpu(DeviceFixture& fixture, Rival rival) {
  const Setup<T> setup(fixture, rival);
  const auto input = fixture.device_array<T>(setup.size);
  const auto output = fixture.device_output<T>(setup.size);
  const auto passes =
      plan_passes<T>(setup.method, setup.kind, input, output, fixture.device_output<T>(setup.spare_size()));
  const auto scratch = fixture.device_array<std::byte>(kernels::scan_scratch_bytes<T>(setup.size));
  const auto parts = fixture.device_array<CheckedPart<T>>(checked_parts);
  auto* const timer = fixture.make<DeviceTimer>();
  run_on_device(fixture.context, {.name = "fill", .writes = {input, scratch}}, [&](cudaStream_t stream) {
    DeviceProblem<T>::fill(input, setup.recipe, stream);
    kernels::prepare_scan_scratch(scratch, stream);
  });

  const auto launches = [=](Context& context, Launch last) {
    if (setup.method == Method::tuned) {
      return context.gpu->launch(
          [&](cudaStream_t stream) { kernels::scan(input, output, setup.kind, scratch, stream); },
          {.name = "scan", .after = {last}, .reads = {input}, .writes = {output, scratch}});
    }
    for (const auto& pass : passes) last = launch_pass(*context.gpu, pass, setup.block_size, last);
    return last;
  };
  const auto check = [=](Context& context) -> Fault {
    run_on_device(context, {.name = "scan check", .reads = {input, output}, .writes = {parts}},
                  [&](cudaStream_t stream) {
                    DeviceProblem<T>::check(input, output, setup.criterion(passes.size()), parts, stream);
                  });
    for (const CheckedPart<T>& part : fetched(context, parts)) {
      if (Fault fault = fault_in(part.first_wrong)) return fault;
    }
    return std::nullopt;
  };

  std::vector<Reference> references;
  if (rival == Rival::same_passes) {
    references.push_back(timer->reference("plain passes, with a sync after each", [=](cudaStream_t stream) {
      for (const auto& pass : passes) {
        kernels::run_scan_pass(pass, stream, setup.block_size);
        cuda::check(cudaStreamSynchronize(stream), "a scan pass by hand");
      }
    }));
  } else {
    if (setup.size <= cub_most_elements) {
      const auto room = fixture.device_array<std::byte>(cub_scan<T>(input, output, setup.kind, {}, nullptr));
      references.push_back(timer->reference(cub_name(), std::bind_front(cub_scan<T>, input, output, setup.kind, room)));
    }
    references.push_back(timer->reference(thrust_name(), std::bind_front(thrust_scan<T>, input, output, setup.kind)));
  }
  return {.run = timer->run(launches),
          .check = check,
          .references = references,
          .limits = {timer->copy_limit(std::as_bytes(input), output.data())},
          .work = setup.work()};
}

/// From pageable host memory through the device and back.
template <class T>
Parts through_gpu(DeviceFixture& fixture) {
  const Setup<T> setup(fixture, Rival::library);
  require_memory(setup.size, 2 * sizeof(T));
  const std::span<const T> input = setup.host_input(fixture);
  const auto output = fixture.output<T>(setup.size);
  const auto launch = [=](Context& context) {
    return setup.kind == kernels::ScanKind::inclusive ? inclusive_scan_host(context.tasks, *context.gpu, input, output)
                                                      : exclusive_scan_host(context.tasks, *context.gpu, input, output);
  };
  const auto check = [=](Context&) {
    return fault_in(first_mismatch(input.data(), output.data(), 0, setup.size, {}, setup.criterion(0)));
  };
  Parts parts{.run = timed_launch(launch), .check = check, .work = setup.work()};

  // On the default stream, which orders the kernel between the copies. It is left out if the device is too small.
  const auto scratch = fixture.device_array_if_room<std::byte>(kernels::scan_scratch_bytes<T>(setup.size));
  const auto whole = fixture.device_array_if_room<T>(scratch.empty() ? 0 : setup.size);
  if (whole.size() != setup.size) return parts;
  kernels::prepare_scan_scratch(scratch, nullptr);
  parts.references = {wall_reference("plain pageable cudaMemcpy around one kernel", [=] {
    if (input.empty()) return;
    plain_copy(std::as_bytes(input), whole.data());
    kernels::scan(whole, whole, setup.kind, scratch, nullptr);
    plain_copy(std::as_bytes(whole), output.data());
  })};
  return parts;
}

}  // namespace

void add_cuda_to(Registry& registry) {
  registry.test("scan").cuda.make = for_each_type([]<class T>(T) { return maker(on_gpu<T>, Rival::library); });
  registry.test("scan_passes").cuda.make =
      for_each_type([]<class T>(T) { return maker(on_gpu<T>, Rival::same_passes); });
  registry.test("scan_host").cuda.make = for_each_type([]<class T>(T) { return maker(through_gpu<T>); });
  registry.command("scan").cuda = run_on_gpu;
}

}  // namespace weft::workloads::scan
