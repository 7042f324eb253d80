weft_add_test(weft_search_tests
  SOURCES search_test.cpp ../../kernels/search/plan_test.cpp ../files/table_test.cpp
  CUDA_SOURCES gpu_search_test.cpp
  LIBRARIES weft::workloads weft::kernels)
# The tests' own copies of the exact expression must round as the kernels' do.
target_compile_options(weft_search_tests PRIVATE -ffp-contract=off)
