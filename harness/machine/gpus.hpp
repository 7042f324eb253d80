#pragma once

#include "interface/context.hpp"

#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <vector>

// All that the program asks of CUDA. CMake compiles gpus_cuda.cpp or gpus_none.cpp.

namespace weft::harness {

struct Gpu {
  std::string name;
  int multiprocessors = 0;
  std::size_t memory_bytes = 0;
  std::string capability;  ///< Such as "9.0".
};

struct Gpus {
  std::vector<Gpu> found{};  ///< Work runs on the first.
  std::string why_none{};
  bool is_refused = false;  ///< There is a GPU, which cannot be used.
};

/// Starts the driver, which can take a second. It opens only the GPU that is this rank's.
[[nodiscard]] Gpus find_gpus();
/// The first GPU, as part of `tasks`.
[[nodiscard]] std::shared_ptr<cuda::Device> open_gpu(TaskSystem& tasks);
/// Waits for a kernel that runs until `until` returns, which is called on a thread of its own.
void run_endless_kernel(workloads::Context& context, const std::function<void()>& until);
[[nodiscard]] bool is_out_of_gpu_memory(const std::exception& error);
/// The toolkit's version, such as "13.0"; empty in a build without CUDA.
[[nodiscard]] std::string cuda_version();

}  // namespace weft::harness
