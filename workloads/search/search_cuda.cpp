#include "search/search.hpp"
#include "search/search_benchmark.hpp"
#include "search/thrust_search.hpp"
#include "support/gpu_timing.hpp"

#include <weft/cuda.hpp>

namespace weft::workloads::search {
namespace {

constexpr std::uint64_t reference_points = 1U << 29U;
constexpr std::size_t reference_hits = 1U << 16U;  // Several times what the whole built-in instance has.
// Thrust keeps at most 16 bytes for each of its tiles, which have at least 128 points.
constexpr std::size_t reference_scratch = reference_points / 8 + (1U << 20U);

class CudaBenchmark final : public SearchBenchmark {
 public:
  CudaBenchmark(const Case& setup, cuda::Device& gpu)
      : SearchBenchmark(setup, make_cuda_searcher(gpu, {})),
        device_problem_(gpu.device_buffer<Problem>(1)),
        hits_(gpu.device_buffer<std::uint64_t>(reference_hits)),
        scratch_(gpu.device_buffer<char>(reference_scratch)) {
    copy(device_problem_.data(), &problem(), sizeof(Problem));
  }

  std::vector<Reference> references(Variant /*variant*/) override {
    return {reference("Thrust", reference_points, [this](Range range) { return find(range); })};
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

}  // namespace

void add_cuda_to(Registry& registry) {
  for (const std::string_view name : {"search", "search_exhaustive"}) {
    registry.test(name).cuda.make = [](const Case& setup, Context& context) {
      return std::make_unique<CudaBenchmark>(setup, *context.gpu);
    };
  }
  registry.command("search").cuda = [](const Arguments& arguments, Context& context, std::ostream& out) {
    run_command(arguments, context, out, [&](Capacity capacity) { return make_cuda_searcher(*context.gpu, capacity); });
    return true;
  };
}

}  // namespace weft::workloads::search
