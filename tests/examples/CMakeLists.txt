# A program of the manual, which checks its own result and exits with 77 if it cannot run here.
# Further arguments are the program's.
function(weft_add_example file library)
  cmake_path(GET file STEM name)
  add_executable(weft_example_${name} "${PROJECT_SOURCE_DIR}/docs/examples/${file}")
  weft_configure(weft_example_${name})
  target_link_libraries(weft_example_${name} PRIVATE ${library})
  add_test(NAME Example.${name} COMMAND weft_example_${name} ${ARGN})
  set_tests_properties(Example.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
endfunction()

weft_add_example(event_graph.cpp weft::runtime)
weft_add_example(replayed_sum.cpp weft::runtime)
if(WEFT_BUILD_WORKLOADS)
  weft_add_example(sparse_rows.cpp weft::workloads)
endif()
if(WEFT_HAS_CUDA)
  weft_add_example(gpu_pipeline.cu weft::cuda)
endif()
if(WEFT_HAS_CUDA AND WEFT_BUILD_WORKLOADS)
  weft_add_example(pipeline/latency_report.cpp weft::workloads "${PROJECT_SOURCE_DIR}/docs/examples/pipeline/sample.txt")
  set_tests_properties(Example.latency_report PROPERTIES
    PASS_REGULAR_EXPRESSION "^sample.txt: 5 succeeded, 4 distinct, total 4515, median 120, p99 4100\n$")
endif()
