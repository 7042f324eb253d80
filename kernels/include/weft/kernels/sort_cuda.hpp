#pragma once

#include <weft/kernels/sort.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

// A job's spans and the scratch are device memory. Steps only enqueue; a failure to do so is left as CUDA's last error.

namespace weft::kernels {

/// A sort as steps to take in order. All are given the same scratch, aligned to 256 bytes, which needs no preparing.
struct DeviceSortPlan {
  struct Step {
    std::string name;
    std::function<void(std::byte* scratch, cudaStream_t stream)> enqueue;
  };

  std::size_t scratch_bytes = 0;
  std::vector<Step> steps{};
};

/// A radix sort, a byte a pass, for the GPU with that ordinal. Narrow keys with no values are counted instead.
///
/// If a key is wider than promised, the outputs are either untouched or hold the input in some other order, and the
/// first step stores at `wide_key`, unless that is null, a word for which `check_key_bits` throws. It may be pinned
/// host memory, and is not written otherwise. Throws `std::invalid_argument` for a malformed job.
[[nodiscard]] DeviceSortPlan plan_device_sort(const SortJob& job, int device, std::uint32_t* wide_key = nullptr);

}  // namespace weft::kernels
