weft_extend_test(weft_scan_tests SOURCES cpu_test.cpp CUDA_SOURCES gpu_test.cpp)
