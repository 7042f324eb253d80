weft_add_kernels(VECTOR_SOURCES atax.cpp CUDA_SOURCES device_atax.cu)
