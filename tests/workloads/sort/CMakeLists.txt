weft_add_test(weft_sort_tests SOURCES cpu_test.cpp CUDA_SOURCES gpu_test.cpp LIBRARIES weft_benchmarks)
