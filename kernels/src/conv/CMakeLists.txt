weft_add_kernels(SOURCES plain.cpp VECTOR_SOURCES cpu_tile.cpp CUDA_SOURCES conv_cuda.cu)
