weft_add_workload(
  EXPORTS saxpy saxpy_host
  SOURCES launches.cpp
  CUDA_SOURCES launches_cuda.cpp)
