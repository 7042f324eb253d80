#pragma once

// Copies from global to shared memory that hold no registers while they are under way.

#include "cuda/warp.cuh"

#include <cstdint>

namespace weft::kernels {

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

#if __CUDA_ARCH__ >= 800
inline constexpr bool has_async_copy = true;
#else
inline constexpr bool has_async_copy = false;
#endif

/// Starts to copy an object whose size and alignment are 4, 8 or 16. Before compute capability 8.0 it just copies.
template <class T>
__device__ void start_copy(T* shared, const T* global) {
#if __CUDA_ARCH__ >= 800
  const unsigned to = shared_address(shared);
  const std::size_t from = __cvta_generic_to_global(global);
  if constexpr (sizeof(T) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(from), "n"(sizeof(T)) : "memory");
  }
#else
  *shared = *global;
#endif
}

/// Waits for the copies that this thread has started.
__device__ inline void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;\n cp.async.wait_group 0;" ::: "memory");
#endif
}

// Hopper's copy engine. Addresses and sizes are multiples of 16.
#if __CUDA_ARCH__ >= 900
inline constexpr bool has_bulk_copy = true;

// On sm_120 a copy that may go to another block of the cluster is a slow call into the driver. The narrower form came
// with CUDA 12.8, as sm_120 did.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#define WEFT_BULK_DESTINATION "shared::cta"
#else
#define WEFT_BULK_DESTINATION "shared::cluster"
#endif

/// Copies for the whole warp, which calls it together and returns when the bytes are there. `barrier` is a word of
/// shared memory that nothing else in the block uses, before or after.
__device__ inline void warp_bulk_copy(void* shared, const void* global, unsigned bytes, std::uint64_t* barrier) {
  const unsigned arrivals = shared_address(barrier);
  if (lane_index() == 0) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(arrivals) : "memory");
    // The copy engine must see the barrier initialised.
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }
  __syncwarp();
  if (lane_index() == 0) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(arrivals), "r"(bytes) : "memory");
    asm volatile("cp.async.bulk." WEFT_BULK_DESTINATION ".global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 :
                 : "r"(shared_address(shared)), "l"(__cvta_generic_to_global(global)), "r"(bytes), "r"(arrivals)
                 : "memory");
  }
  __syncwarp();
  for (unsigned done = 0; done == 0;) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(arrivals)
                 : "memory");
  }
}

/// Asks for the bytes to be brought into the L2 cache.
__device__ inline void bulk_prefetch(const void* global, unsigned bytes) {
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(__cvta_generic_to_global(global)), "r"(bytes));
}
#else
inline constexpr bool has_bulk_copy = false;

__device__ void warp_bulk_copy(void* shared, const void* global, unsigned bytes, std::uint64_t* barrier);
__device__ void bulk_prefetch(const void* global, unsigned bytes);
#endif

}  // namespace weft::kernels
