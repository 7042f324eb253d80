weft_add_kernels(
  EXPORTS add_atax add_weighted_rows atax atax_scratch_size multiply_rows
  VECTOR_SOURCES atax.cpp CUDA_SOURCES device_atax.cu)
