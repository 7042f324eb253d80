#include "saxpy/host_job.hpp"
#include "saxpy/launches.hpp"
#include "support/declared.hpp"

#include <weft/kernels/saxpy_cuda.hpp>
#include <weft/workloads/saxpy_cuda.hpp>

namespace weft::workloads {

Launch saxpy(cuda::Device& gpu, float a, std::span<const float> x, std::span<const float> y, std::span<float> result,
             const LaunchOptions& options, std::source_location where) {
  return gpu.launch([=](cudaStream_t stream) { kernels::saxpy(a, x, y, result, stream); },
                    axpy::declaring({x, y, result}, options), where);
}

Launch saxpy_host(TaskSystem& tasks, cuda::Device& gpu, float a, std::span<const float> x, std::span<const float> y,
                  std::span<float> result, const LaunchOptions& options, std::source_location where) {
  axpy::check_spans({x, y, result});
  return as_one(tasks, options, {x, y}, {result}, where, [&](const LaunchOptions& own) {
    return axpy::host_pipeline(gpu, result.size()).launch(tasks, gpu, axpy::host_job(a, {x, y, result}), own, where);
  });
}

}  // namespace weft::workloads
