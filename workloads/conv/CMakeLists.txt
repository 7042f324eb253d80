weft_add_workload(
  EXPORTS convolve
  SOURCES launches.cpp
  CUDA_SOURCES launches_cuda.cpp)
