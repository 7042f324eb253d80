weft_add_kernels(SOURCES cpu_tile.cpp plain.cpp CUDA_SOURCES conv_cuda.cu)
