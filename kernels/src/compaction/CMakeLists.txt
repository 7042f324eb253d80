weft_add_kernels(SOURCES block_select.cpp CUDA_SOURCES device_select.cu)
