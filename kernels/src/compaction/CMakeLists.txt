weft_add_kernels(
  EXPORTS Selection::check select select_block select_scratch_bytes
  VECTOR_SOURCES block_select.cpp CUDA_SOURCES device_select.cu)
