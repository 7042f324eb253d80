weft_add_kernels(SOURCES block_scan.cpp pass.cpp VECTOR_SOURCES runs.cpp CUDA_SOURCES device_scan.cu device_pass.cu)
