weft_add_workload(
  EXPORTS saxpy saxpy_host
  SOURCES launches.cpp
  CUDA_SOURCES host_pipeline.cpp launches_cuda.cpp)
