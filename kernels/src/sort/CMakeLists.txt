weft_add_kernels(SOURCES host_sort.cpp passes.cpp VECTOR_SOURCES line_streamer.cpp CUDA_SOURCES device_sort.cu)
