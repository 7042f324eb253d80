weft_add_kernels(VECTOR_SOURCES stencil.cpp CUDA_SOURCES device_stencil.cu)
