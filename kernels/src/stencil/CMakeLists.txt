weft_add_kernels(SOURCES stencil.cpp CUDA_SOURCES device_stencil.cu)
