weft_add_kernels(SOURCES atax.cpp CUDA_SOURCES device_atax.cu)
