weft_add_workload(
  EXPORTS stencil
  SOURCES cpu_stencil.cpp
  CUDA_SOURCES cuda_stencil.cpp)
