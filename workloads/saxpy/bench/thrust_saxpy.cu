#include "saxpy/bench/thrust_saxpy.hpp"

#include <thrust/system/cuda/execution_policy.h>
#include <thrust/transform.h>

namespace weft::workloads::axpy {

void thrust_saxpy(float a, const Operands& operands, cudaStream_t stream) {
  thrust::transform(thrust::cuda::par.on(stream), operands.x.data(), operands.x.data() + operands.size(),
                    operands.y.data(), operands.result.data(),
                    [a] __host__ __device__(float x, float y) { return a * x + y; });
}

}  // namespace weft::workloads::axpy
