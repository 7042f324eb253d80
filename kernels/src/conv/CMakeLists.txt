weft_add_kernels(
  EXPORTS conv_plain conv_tile conv_tile_count convolve
  SOURCES plain.cpp VECTOR_SOURCES cpu_tile.cpp CUDA_SOURCES conv_cuda.cu)
