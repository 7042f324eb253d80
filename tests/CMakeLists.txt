find_package(GTest REQUIRED)
include(GoogleTest)

# A GoogleTest program in bin/. Its CUDA_SOURCES are compiled only with a toolkit, and skip themselves with no GPU.
function(weft_add_test target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;CUDA_SOURCES;LIBRARIES")
  add_executable(${target} ${arg_SOURCES})
  weft_configure(${target})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  # Tests measure nothing, and compile in half the time.
  target_compile_options(${target} PRIVATE "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O1>")
  if(WEFT_HAS_CUDA AND arg_CUDA_SOURCES)
    target_sources(${target} PRIVATE ${arg_CUDA_SOURCES})
    target_link_libraries(${target} PRIVATE weft::cuda)
  endif()
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 120)
endfunction()

add_subdirectory(runtime)
if(NOT WEFT_SANITIZE)
  add_subdirectory(examples)
endif()
if(WEFT_BUILD_WORKLOADS)
  foreach(folder IN ITEMS kernels/saxpy kernels/scan kernels/render kernels/search
                          workloads/interface workloads/files workloads/scheduler workloads/overhead
                          workloads/saxpy workloads/scan workloads/sort workloads/render workloads/search
                          workloads/atax workloads/stencil workloads/conv workloads/pipeline harness package)
    add_subdirectory(${folder})
  endforeach()
endif()
