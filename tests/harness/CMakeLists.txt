find_package(nlohmann_json 3 REQUIRED)

weft_add_test(weft_harness_tests
  SOURCES planted.cpp measuring_test.cpp usage_test.cpp
  LIBRARIES weft_harness nlohmann_json::nlohmann_json)
set_source_files_properties(planted.cpp measuring_test.cpp usage_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
