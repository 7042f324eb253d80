weft_add_kernels(
  EXPORTS prepare_scan_scratch scan scan_block scan_scratch_bytes sum_block
  SOURCES block_scan.cpp pass.cpp VECTOR_SOURCES runs.cpp CUDA_SOURCES device_scan.cu device_pass.cu)
