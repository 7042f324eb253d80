weft_add_kernels(
  EXPORTS stencil stencil_plain stencil_vector
  VECTOR_SOURCES stencil.cpp CUDA_SOURCES device_stencil.cu)
