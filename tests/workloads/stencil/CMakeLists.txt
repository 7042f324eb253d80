target_sources(weft_atax_stencil_tests PRIVATE stencil_test.cpp)
if(WEFT_HAS_CUDA)
  target_sources(weft_atax_stencil_tests PRIVATE stencil_gpu_test.cpp)
endif()
