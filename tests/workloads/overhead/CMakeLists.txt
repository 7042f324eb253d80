target_sources(weft_scheduling_tests PRIVATE overhead_test.cpp)
if(WEFT_HAS_CUDA)
  target_sources(weft_scheduling_tests PRIVATE overhead_gpu_test.cpp)
endif()
