weft_add_test(weft_interface_tests
  SOURCES arguments_test.cpp declarations_test.cpp fixture_test.cpp free_memory_test.cpp
  LIBRARIES weft_benchmarks)
target_compile_options(weft_interface_tests PRIVATE -O0)
