weft_add_kernels(
  SOURCES bounds.cpp linear_program.cpp plan.cpp problem.cpp screen.cpp slabs.cpp
  CUDA_SOURCES search.cu)
