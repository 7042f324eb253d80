#include "search/bench/thrust_search.hpp"

#include <thrust/copy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/system/cuda/execution_policy.h>

#include <new>

namespace weft::workloads::search {
namespace {

struct Matches {
  const kernels::search::Problem* problem;

  __device__ bool operator()(std::uint64_t number) const { return kernels::search::matches(*problem, number); }
};

/// Serves Thrust's temporary storage from the caller's, so that no allocation is timed.
struct ScratchAllocator {
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    constexpr std::size_t alignment = 256;
    const std::size_t taken = (static_cast<std::size_t>(bytes) + alignment - 1) / alignment * alignment;
    if (taken > free.size()) throw std::bad_alloc();
    char* const block = free.data();
    free = free.subspan(taken);
    return block;
  }

  void deallocate(char* /*block*/, std::size_t /*bytes*/) {}

  std::span<char> free;
};

}  // namespace

std::size_t find_with_thrust(const kernels::search::Problem* problem, kernels::search::Range range, std::uint64_t* hits,
                             std::span<char> scratch, cudaStream_t stream) {
  ScratchAllocator allocator{scratch};
  using Counter = thrust::counting_iterator<std::uint64_t, thrust::use_default, thrust::use_default, std::int64_t>;
  const std::uint64_t* const end = thrust::copy_if(thrust::cuda::par(allocator).on(stream), Counter(range.begin),
                                                   Counter(range.end), hits, Matches{problem});
  return static_cast<std::size_t>(end - hits);
}

}  // namespace weft::workloads::search
