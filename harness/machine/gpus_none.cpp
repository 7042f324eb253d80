#include "machine/gpus.hpp"

#include "interface/errors.hpp"

namespace weft::harness {

Gpus find_gpus() { return {.why_none = "weft was built without CUDA"}; }

std::shared_ptr<cuda::Device> open_gpu(TaskSystem& /*tasks*/) { throw workloads::Unavailable(find_gpus().why_none); }

void run_endless_kernel(workloads::Context& /*context*/, const std::function<void()>& /*until*/) {
  throw workloads::Unavailable(find_gpus().why_none);
}

bool is_out_of_gpu_memory(const std::exception& /*error*/) { return false; }

std::string cuda_version() { return {}; }

}  // namespace weft::harness
