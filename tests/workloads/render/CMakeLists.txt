find_package(PNG REQUIRED)
weft_add_test(weft_render_tests
  SOURCES command_test.cpp render_test.cpp scenes_test.cpp
  CUDA_SOURCES gpu_render_test.cpp
  LIBRARIES weft_benchmarks PNG::PNG)
