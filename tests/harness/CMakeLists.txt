find_package(nlohmann_json 3 REQUIRED)

weft_add_test(weft_harness_tests
  SOURCES planted.cpp comparing_test.cpp measuring_test.cpp overview_test.cpp usage_test.cpp
  LIBRARIES weft_harness nlohmann_json::nlohmann_json)
target_compile_options(weft_harness_tests PRIVATE -O0)

foreach(part IN ITEMS kinds kernel timeout workloads)
  add_test(NAME Hang.${part} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/hang_test.sh" $<TARGET_FILE:weft> ${part})
  set_tests_properties(Hang.${part} PROPERTIES TIMEOUT 240 SKIP_RETURN_CODE 77)
endforeach()

function(weft_add_test_plugin name source)
  add_library(${name}_plugin MODULE ${source})
  weft_configure(${name}_plugin)
  target_compile_definitions(${name}_plugin PRIVATE ${ARGN})
  target_link_libraries(${name}_plugin PRIVATE weft::workloads)
  target_link_options(${name}_plugin PRIVATE "LINKER:-z,lazy")
  set_target_properties(${name}_plugin PROPERTIES CXX_VISIBILITY_PRESET hidden)
  add_dependencies(weft_harness_tests ${name}_plugin)
endfunction()

weft_add_test_plugin(histogram "${PROJECT_SOURCE_DIR}/docs/examples/histogram_plugin.cpp")
weft_add_test_plugin(faulty faulty_plugin.cpp)
weft_add_test_plugin(unstamped foreign_plugin.cpp)
weft_add_test_plugin(future foreign_plugin.cpp STAMP=999)
weft_add_test_plugin(mislaid foreign_plugin.cpp STAMP=2)
target_sources(weft_harness_tests PRIVATE plugin_test.cpp)
set_source_files_properties(plugin_test.cpp faulty_plugin.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(plugin_test.cpp PROPERTIES COMPILE_DEFINITIONS "PLUGIN_FOLDER=\"${PROJECT_BINARY_DIR}/lib\"")

foreach(part IN ITEMS inputs_survive outputs_are_separate harmless_sharing_works closed_streams a_lost_trace_is_an_error
                      libraries_come_from_elsewhere openmp_leaves_all_cpus every_value_is_checked columns_can_be_chosen)
  add_test(NAME Process.${part}
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/process_test.sh" $<TARGET_FILE:weft> $<TARGET_FILE:histogram_plugin> ${part})
  set_tests_properties(Process.${part} PROPERTIES TIMEOUT 240 SKIP_RETURN_CODE 77)
endforeach()
