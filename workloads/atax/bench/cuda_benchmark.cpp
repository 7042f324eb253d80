#include "atax/bench/benchmarks.hpp"
#include "atax/bench/cuda_atax.hpp"
#include "atax/bench/device_fill.hpp"
#include "support/cublas.hpp"
#include "support/device_fixture.hpp"

namespace weft::workloads::atax_workload {
namespace {

template <class T>
Parts on_gpu(DeviceFixture& fixture) {
  const Problem problem = problem_of(fixture.wanted);
  const Method method = method_named(fixture.wanted.algorithm);
  require_memory(problem.columns, 3 * sizeof(double));  // For the answer.
  const auto a = fixture.device_array<T>(problem.rows * problem.columns);
  const auto x = fixture.device_array<T>(problem.columns);
  const auto y = fixture.device_output<T>(problem.columns);
  const auto dots = fixture.device_array<T>(problem.rows);  // cuBLAS's A·x.
  const CudaAtax<T> atax(fixture.gpu, {a, x, y}, method);
  const auto* const answer = fixture.make<Answer<T>>(problem);
  auto* const timer = fixture.make<DeviceTimer>();
  const auto fill = [=](Context& context) {
    run_on_device(context, {.name = "fill", .writes = {a, x}},
                  [&](cudaStream_t stream) { enqueue_fill(problem, a.data(), x.data(), stream); });
  };
  fill(fixture.context);

  const auto run = [=](Context& context) {
    cuda::Device& gpu = *context.gpu;
    Sample sample;
    if (problem.values == Values::dataset) {
      sample.details.emplace_back(init_detail, wall_ms([&] { fill(context); }));
      sample.details.emplace_back(wall_detail, wall_ms([&] { context.tasks.wait(atax.launch(gpu)); }));
    }
    sample.ms = timer->launches_ms(context,
                                   [&](Context&, const Launch& start) { return atax.launch(gpu, {.after = {start}}); });
    return sample;
  };
  const auto check = [=, reference = fixture.last_reference()](Context& context) {
    return answer->check(fetched(context, y), reference->empty() ? Sums::bounded : Sums::running);
  };
  Parts parts{.run = run, .check = check, .work = work_of(problem, sizeof(T))};
  if (a.empty()) return parts;  // cuBLAS would leave y alone.
  auto* const cublas = fixture.make<std::optional<Cublas>>();
  const auto two_gemv = [=](cudaStream_t) {
    (*cublas)->multiply<T>(a, x, dots);
    (*cublas)->multiply_transposed<T>(a, dots, y);
  };
  parts.references = {timer->reference("two cuBLAS gemv", two_gemv, [=](cudaStream_t stream) {
    if (!*cublas) cublas->emplace(stream);
  })};
  return parts;
}

}  // namespace

MakeBenchmark cuda_maker() { return by_type({{"float", maker(on_gpu<float>)}, {"double", maker(on_gpu<double>)}}); }

}  // namespace weft::workloads::atax_workload
