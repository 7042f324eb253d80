weft_add_kernels(
  EXPORTS check_key_bits plan_device_sort plan_sort
  SOURCES host_sort.cpp passes.cpp VECTOR_SOURCES line_streamer.cpp CUDA_SOURCES device_sort.cu)
