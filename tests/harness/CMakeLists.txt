find_package(nlohmann_json 3 REQUIRED)

weft_add_test(weft_harness_tests
  SOURCES planted.cpp measuring_test.cpp usage_test.cpp
  LIBRARIES weft_harness nlohmann_json::nlohmann_json)
set_source_files_properties(planted.cpp measuring_test.cpp usage_test.cpp PROPERTIES COMPILE_OPTIONS -O0)

foreach(part IN ITEMS kinds kernel timeout workloads)
  add_test(NAME Hang.${part} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/hang_test.sh" $<TARGET_FILE:weft> ${part})
  set_tests_properties(Hang.${part} PROPERTIES TIMEOUT 240 SKIP_RETURN_CODE 77)
endforeach()
