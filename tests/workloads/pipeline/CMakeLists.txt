weft_add_test(weft_pipeline_tests
  SOURCES latency_log_test.cpp
  CUDA_SOURCES gpu_pipeline_test.cpp
  LIBRARIES weft_benchmarks)
