#include "sort/bench/cub_sort.hpp"

#include <weft/cuda/error.hpp>

#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <thrust/version.h>
#include <cub/device/device_radix_sort.cuh>
#include <cub/version.cuh>

#include <climits>

namespace weft::workloads::sorting {

// Every CUB takes an `int` count, and is tuned for it.
bool has_cub_sort(const kernels::SortJob& job) { return job.keys.size() <= INT_MAX; }

bool has_thrust_sort(const kernels::SortJob& job) { return job.values.empty(); }

std::size_t cub_sort(const kernels::SortJob& job, std::span<std::byte> scratch, cudaStream_t stream) {
  std::size_t bytes = scratch.size();
  const int count = static_cast<int>(job.keys.size());
  const int bits = static_cast<int>(job.key_bits);
  weft::cuda::check(job.values.empty() ? cub::DeviceRadixSort::SortKeys(scratch.data(), bytes, job.keys.data(),
                                                                        job.sorted_keys.data(), count, 0, bits, stream)
                                       : cub::DeviceRadixSort::SortPairs(
                                             scratch.data(), bytes, job.keys.data(), job.sorted_keys.data(),
                                             job.values.data(), job.sorted_values.data(), count, 0, bits, stream),
                    "CUB's sort");
  return bytes;
}

void thrust_sort(std::span<std::uint32_t> keys, cudaStream_t stream) {
  thrust::sort(thrust::cuda::par.on(stream), keys.data(), keys.data() + keys.size());
}

}  // namespace weft::workloads::sorting
