weft_extend_test(weft_scheduling_tests SOURCES saxpy_test.cpp CUDA_SOURCES saxpy_gpu_test.cpp LIBRARIES weft::kernels)
