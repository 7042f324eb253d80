#include "interface/registry.hpp"
#include "search/bench/command.hpp"
#include "search/bench/search_benchmark.hpp"
#include "search/bench/thrust_search.hpp"
#include "support/gpu_timing.hpp"
#include "support/ranks.hpp"

#include <weft/cuda.hpp>

#include <deque>

namespace weft::workloads::search {
namespace {

constexpr std::uint64_t reference_points = 1U << 29U;
constexpr std::size_t reference_hits = 1U << 16U;  // Several times what a whole instance has.
// Thrust keeps at most 16 bytes for each of its tiles, which have at least 128 points.
constexpr std::size_t reference_scratch = reference_points / 8 + (1U << 20U);

class CudaBenchmark final : public SearchBenchmark {
 public:
  CudaBenchmark(const Case& setup, const Instance& instance, cuda::Device& gpu)
      : SearchBenchmark(setup, instance, make_cuda_searcher(gpu, version_named(setup.algorithm))),
        device_problem_(gpu.device_buffer<Problem>(1)),
        hits_(gpu.device_buffer<std::uint64_t>(reference_hits)),
        scratch_(gpu.device_buffer<char>(reference_scratch)) {
    copy(device_problem_.data(), &problem(), sizeof(Problem));
  }

  std::vector<Reference> references(Variant /*variant*/) override {
    return {reference("naive search by Thrust", reference_points, [this](Range range) { return find(range); })};
  }

 private:
  void copy(void* to, const void* from, std::size_t bytes) const {
    cuda::check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_.get()), "copying for the Thrust reference");
    stream_.synchronize();
  }

  [[nodiscard]] std::vector<std::uint64_t> find(Range range) const {
    std::vector<std::uint64_t> hits(
        find_with_thrust(device_problem_.data(), range, hits_.data(), scratch_.span(), stream_.get()));
    if (!hits.empty()) copy(hits.data(), hits_.data(), hits.size() * sizeof(std::uint64_t));
    return hits;
  }

  ReferenceStream stream_;
  cuda::DeviceBuffer<Problem> device_problem_;
  cuda::DeviceBuffer<std::uint64_t> hits_;
  cuda::DeviceBuffer<char> scratch_;
};

auto cuda_rows_of(Instance (*instance)()) {
  return [instance](const Case& setup, Context& context) {
    return std::make_unique<CudaBenchmark>(setup, instance(), *context.gpu);
  };
}

std::vector<int> chosen_gpus(const Arguments& arguments) {
  if (arguments.has("--devices")) return parse_devices(arguments.text("--devices"), cuda::device_count());
  return {gpu_of_rank(cuda::device_count())};
}

bool run_on_gpus(const Arguments& arguments, Context& context, std::ostream& out) {
  std::deque<cuda::Device> gpus;
  run_command(arguments, context, out, [&](Version version, Capacity capacity) {
    std::vector<Worker> workers;
    for (const int ordinal : chosen_gpus(arguments)) {
      cuda::Device& gpu = gpus.emplace_back(context.tasks, ordinal);
      workers.push_back({{context.tasks, &gpu}, make_cuda_searcher(gpu, version, capacity)});
    }
    return workers;
  });
  return true;
}

}  // namespace

void add_cuda_to(Registry& registry) {
  registry.test("search").cuda.make = cuda_rows_of(built_in_instance);
  registry.test("search_dense").cuda.make = cuda_rows_of(dense_instance);
  registry.test("search_exhaustive").cuda.make = cuda_rows_of(built_in_instance);
  registry.command("search").cuda = run_on_gpus;
}

}  // namespace weft::workloads::search
