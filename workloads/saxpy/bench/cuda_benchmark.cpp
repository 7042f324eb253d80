#include "interface/errors.hpp"
#include "saxpy/bench/command.hpp"
#include "saxpy/bench/device_arrays.hpp"
#include "saxpy/bench/host_arrays.hpp"
#include "saxpy/bench/thrust_saxpy.hpp"
#include "saxpy/host_job.hpp"
#include "saxpy/launches.hpp"
#include "support/cublas.hpp"
#include "support/device_fixture.hpp"

#include <weft/kernels/saxpy_cuda.hpp>
#include <weft/workloads/saxpy_cuda.hpp>

namespace weft::workloads::axpy {
namespace {

/// Input and output stay on the device.
Parts on_gpu(DeviceFixture& fixture) {
  const Problem problem = problem_of(fixture.wanted);
  const auto x = fixture.device_array<float>(problem.size);
  const auto y = fixture.device_array<float>(problem.size);
  const Operands all{x, y, fixture.device_output<float>(problem.size)};
  const auto copy = fixture.device_array<float>(problem.size);
  const auto finding = fixture.device_array<Finding>(1);
  auto* const timer = fixture.make<DeviceTimer>();
  auto* const cublas = fixture.make<std::optional<Cublas>>();
  run_on_device(fixture.context, {.name = "fill", .writes = {x, y}},
                [&](cudaStream_t stream) { enqueue_fill(problem, x, y, stream); });

  const auto launches = [=](Context& context, Launch last) {
    for (std::size_t pass = 0; pass < problem.passes; ++pass) {
      const auto kernel = [operands = all.for_pass(pass), threads = problem.block_threads](cudaStream_t stream) {
        kernels::saxpy(Problem::a, operands.x, operands.y, operands.result, stream, threads);
      };
      last = context.gpu->launch(kernel, declaring(all.for_pass(pass), {.name = "saxpy pass", .after = {last}}));
    }
    return last;
  };
  const auto check = [=, reference = fixture.last_reference()](Context& context) -> Fault {
    run_on_device(context, {.name = "saxpy check", .reads = {all.result}, .writes = {finding}},
                  [&](cudaStream_t stream) {
                    enqueue_check(problem, all.result, reference->empty() ? Rounding::twice : Rounding::either,
                                  finding.data(), stream);
                  });
    const Finding wrong = fetched(context, finding).front();
    return wrong.index < problem.size ? describe_wrong_element(wrong.index, wrong.found, wrong.expected) : Fault();
  };

  const auto every_pass = [=](auto body) {
    return [=](cudaStream_t stream) {
      for (std::size_t pass = 0; pass < problem.passes; ++pass) body(all.for_pass(pass), stream);
    };
  };
  // cuBLAS works in place, so y is copied to the result first, outside the time. It then moves as many bytes as weft.
  const auto prepare_cublas = [=](cudaStream_t stream) {
    if (!*cublas) cublas->emplace(stream);
    enqueue_copy(std::as_bytes(y), all.result.data(), stream);
  };
  const auto by_cublas = [=](const Operands&, cudaStream_t) { (*cublas)->saxpy(Problem::a, x, all.result); };
  // Copying x and half of y moves as many bytes as a pass does.
  const auto by_copy = [=](const Operands&, cudaStream_t stream) {
    for (const auto from : {x, y.first(y.size() / 2)}) enqueue_copy(std::as_bytes(from), copy.data(), stream);
  };
  return {.run = timer->run(launches),
          .check = check,
          .references = {timer->reference("cuBLAS saxpy", every_pass(by_cublas), prepare_cublas),
                         timer->reference("Thrust transform", every_pass(std::bind_front(thrust_saxpy, Problem::a)))},
          .limits = {timer->reference("device copy", every_pass(by_copy))},
          .work = work_of(problem)};
}

/// From pageable host memory through the device and back.
Parts through_gpu(DeviceFixture& fixture) {
  Problem problem = problem_of(fixture.wanted);
  problem.passes = 1;  // `--passes` belongs to the test `saxpy`.
  require_memory(problem.size, 3 * sizeof(float));
  const Operands host = host_arrays(fixture, problem);
  auto* const pipeline = fixture.keep(host_pipeline(fixture.gpu, problem.size));
  auto* const kernel_times = fixture.make<std::vector<std::pair<Timestamp, Timestamp>>>(pipeline->chunks());
  HostPipeline::Job job = host_job(Problem::a, host);
  job.kernel = [=, kernel = job.kernel](const HostPipeline::Chunk& chunk, cudaStream_t stream) {
    (*kernel_times)[chunk.index].first.record(stream);
    kernel(chunk, stream);
    (*kernel_times)[chunk.index].second.record(stream);
  };
  const auto run = [=](Context& context) {
    const auto launch = [&] { pipeline->launch(context.tasks, *context.gpu, job); };
    const double ms = wall_ms([&] { launch_and_sync(context.tasks, launch); });
    double kernel_ms = 0;
    for (const auto& [start, stop] : *kernel_times) kernel_ms += stop.ms_since(start);
    return Sample{ms, {{"kernel ms", kernel_ms}}};
  };

  // On the default stream, which orders the kernel between the copies.
  const std::size_t padded = (problem.size + 63) / 64 * 64;
  const auto copy_compute_copy = [=, room = fixture.device_array_if_room<float>(2 * padded)] {
    if (room.size() != 2 * padded) throw Unavailable("the arrays do not fit on the device");
    const std::span<float> x = room.first(problem.size);
    const std::span<float> y = room.subspan(padded, problem.size);
    plain_copy(std::as_bytes(host.x), x.data());
    plain_copy(std::as_bytes(host.y), y.data());
    kernels::saxpy(Problem::a, x, y, y, nullptr);
    plain_copy(std::as_bytes(y), host.result.data());
  };
  return {.run = run,
          .check = [=](Context& context) { return check_on_host(context.tasks, problem, host); },
          .references = {wall_reference("plain pageable cudaMemcpy around one kernel", copy_compute_copy)},
          .work = work_of(problem)};
}

}  // namespace

void add_cuda_to(Registry& registry) {
  registry.test("saxpy").cuda.make = maker(on_gpu);
  registry.test("saxpy_host").cuda.make = maker(through_gpu);
  registry.command("saxpy").cuda = on_files([](Context& context, float a, const Operands& all) {
    return saxpy_host(context.tasks, *context.gpu, a, all.x, all.y, all.result);
  });
}

}  // namespace weft::workloads::axpy
