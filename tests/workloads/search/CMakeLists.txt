weft_add_test(weft_search_tests
  SOURCES command_test.cpp search_test.cpp sharing_test.cpp
  CUDA_SOURCES gpu_search_test.cpp
  LIBRARIES weft_benchmarks)
# The tests' own copies of the exact expression must round as the kernels' do.
target_compile_options(weft_search_tests PRIVATE -ffp-contract=off)
