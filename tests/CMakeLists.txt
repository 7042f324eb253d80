find_package(GTest REQUIRED)
include(GoogleTest)

# Adds the calling folder's files to a test program. CUDA_SOURCES are compiled only with a toolkit, and skip themselves
# with no GPU.
function(weft_extend_test target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;CUDA_SOURCES;LIBRARIES")
  target_sources(${target} PRIVATE ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
  if(WEFT_HAS_CUDA AND arg_CUDA_SOURCES)
    target_sources(${target} PRIVATE ${arg_CUDA_SOURCES})
    target_link_libraries(${target} PRIVATE weft::cuda)
  endif()
endfunction()

# A GoogleTest program in bin/, with the arguments of weft_extend_test.
function(weft_add_test target)
  add_executable(${target})
  weft_extend_test(${target} ${ARGN})
  weft_configure(${target})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${target} PRIVATE GTest::gmock GTest::gtest_main)
  # Tests measure nothing, and compile in half the time.
  target_compile_options(${target} PRIVATE "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O1>")
  set(label "")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH parent)
  if(parent STREQUAL "${PROJECT_SOURCE_DIR}/tests/workloads")
    set(label LABELS workloads)
    add_dependencies(weft_workload_tests ${target})
  endif()
  if(WEFT_SANITIZE)
    # A sanitized program takes longer to start than most of its tests to run, so they share eight processes.
    foreach(shard RANGE 7)
      add_test(NAME ${target}.${shard} COMMAND ${target})
      set_tests_properties(${target}.${shard} PROPERTIES TIMEOUT 300 ${label}
                           ENVIRONMENT "GTEST_TOTAL_SHARDS=8;GTEST_SHARD_INDEX=${shard}")
    endforeach()
  else()
    gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                         PROPERTIES TIMEOUT 120 ${label})
  endif()
endfunction()

add_subdirectory(runtime)
if(NOT WEFT_SANITIZE)
  add_subdirectory(examples)
endif()
if(TARGET weft_mpi AND NOT WEFT_SANITIZE)
  add_subdirectory(mpi)
endif()
if(WEFT_BUILD_WORKLOADS)
  add_custom_target(weft_workload_tests)
  # A folder that extends a program comes after the one that adds it.
  foreach(folder IN ITEMS workloads/interface workloads/files workloads/scheduler workloads/overhead workloads/patterns
                          workloads/saxpy workloads/scan workloads/compaction workloads/sort workloads/render
                          workloads/search workloads/atax workloads/stencil workloads/conv workloads/pipeline
                          kernels/saxpy kernels/scan kernels/render kernels/search harness package)
    add_subdirectory(${folder})
  endforeach()
endif()
