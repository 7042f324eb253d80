weft_add_test(weft_scan_tests
  SOURCES cpu_test.cpp
  CUDA_SOURCES gpu_test.cpp gpu_memory_test.cpp
  LIBRARIES weft_benchmarks ${CMAKE_DL_LIBS})
