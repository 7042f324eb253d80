# A program of the manual, which checks its own result and exits with 77 if it cannot run here.
# Further arguments are the program's.
function(weft_add_example file library)
  cmake_path(GET file STEM name)
  cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${PROJECT_SOURCE_DIR}/docs/examples")
  add_executable(weft_example_${name} "${file}")
  weft_configure(weft_example_${name})
  target_link_libraries(weft_example_${name} PRIVATE ${library})
  add_test(NAME Example.${name} COMMAND weft_example_${name} ${ARGN})
  set_tests_properties(Example.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
endfunction()

weft_add_example(event_graph.cpp weft::runtime)
weft_add_example(migrating.cpp weft::runtime)
weft_add_example(replayed_sum.cpp weft::runtime)
if(WEFT_BUILD_WORKLOADS)
  weft_add_example(sparse_rows.cpp weft::workloads)

  add_executable(weft_example_frame_service "${PROJECT_SOURCE_DIR}/docs/examples/frame_service.cpp")
  weft_configure(weft_example_frame_service)
  target_link_libraries(weft_example_frame_service PRIVATE weft::workloads)
  target_compile_definitions(weft_example_frame_service PRIVATE $<$<BOOL:${WEFT_HAS_CUDA}>:WITH_CUDA>)
  add_test(NAME Example.frame_service
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/frame_service_test.sh" $<TARGET_FILE:weft_example_frame_service>)
  set_tests_properties(Example.frame_service PROPERTIES TIMEOUT 120)
endif()
if(WEFT_HAS_CUDA)
  weft_add_example(gpu_pipeline.cu weft::cuda)
endif()
if(WEFT_HAS_CUDA AND WEFT_BUILD_WORKLOADS)
  weft_add_example(pipeline/latency_report.cpp weft::workloads "${PROJECT_SOURCE_DIR}/docs/examples/pipeline/sample.txt")
  set_tests_properties(Example.latency_report PROPERTIES
    PASS_REGULAR_EXPRESSION "^sample.txt: 5 succeeded, 4 distinct, total 4515, median 120, p99 4100\n$")
endif()

# The fragments in the manual's pages, which name parameters that they do not use.
function(weft_add_fragments file)
  weft_add_example("${CMAKE_CURRENT_SOURCE_DIR}/${file}" weft::workloads)
  cmake_path(GET file STEM name)
  target_link_libraries(weft_example_${name} PRIVATE weft::kernels)
  target_compile_options(weft_example_${name} PRIVATE
    "$<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=-Wno-unused-parameter,-Wno-unused-parameter>")
endfunction()

if(WEFT_BUILD_WORKLOADS)
  weft_add_fragments(fragments.cpp)
  if(WEFT_HAS_CUDA)
    weft_add_fragments(gpu_fragments.cu)
  endif()
  foreach(part IN ITEMS code links flags recipes gpu_recipes)
    add_test(NAME Manual.${part} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/manual_test.sh" ${part} $<TARGET_FILE:weft>)
    set_tests_properties(Manual.${part} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
  endforeach()
endif()
