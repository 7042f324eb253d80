weft_add_test(weft_interface_tests
  SOURCES arguments_test.cpp free_memory_test.cpp output_file_test.cpp
  LIBRARIES weft::workloads)
