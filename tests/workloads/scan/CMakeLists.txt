set(kernel_tests "${PROJECT_SOURCE_DIR}/tests/kernels/scan")
weft_add_test(weft_scan_tests
  SOURCES cpu_test.cpp "${kernel_tests}/block_scan_test.cpp" ../compaction/cpu_test.cpp
  CUDA_SOURCES gpu_test.cpp gpu_memory_test.cpp "${kernel_tests}/device_scan_test.cpp" ../compaction/gpu_test.cpp
  LIBRARIES weft::workloads weft::kernels ${CMAKE_DL_LIBS})
