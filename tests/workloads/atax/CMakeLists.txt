weft_add_test(weft_atax_stencil_tests
  SOURCES atax_test.cpp
  CUDA_SOURCES atax_gpu_test.cpp
  LIBRARIES weft_benchmarks)
