weft_add_kernels(SOURCES host_sort.cpp passes.cpp CUDA_SOURCES device_sort.cu)
