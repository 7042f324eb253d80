weft_add_workload(
  EXPORTS atax
  SOURCES cpu_atax.cpp
  CUDA_SOURCES cuda_atax.cpp)
