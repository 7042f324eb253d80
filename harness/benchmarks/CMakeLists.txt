find_package(TBB REQUIRED)

# Every test and command, with the file readers: the part of the program that is timed, and so fully optimised.
add_library(weft_benchmarks STATIC ../interface/registry.cpp ../interface/size_text.cpp)
weft_configure(weft_benchmarks)
target_include_directories(weft_benchmarks PUBLIC ..)
target_link_libraries(weft_benchmarks PUBLIC weft::workloads weft_workloads_internals PRIVATE TBB::tbb fmt::fmt)
target_compile_options(weft_benchmarks PRIVATE ${WEFT_ALL_LOOPS_ALIGNED})

# Adds the calling folder's files, and has built_in_workloads() call <name>::add_to and <name>::add_cuda_to.
function(weft_add_benchmarks name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;CUDA_SOURCES")
  target_sources(weft_benchmarks PRIVATE ${arg_SOURCES})
  set_property(TARGET weft_benchmarks APPEND PROPERTY WEFT_REGISTRARS ${name}::add_to)
  if(WEFT_HAS_CUDA AND arg_CUDA_SOURCES)
    target_sources(weft_benchmarks PRIVATE ${arg_CUDA_SOURCES})
    set_property(TARGET weft_benchmarks APPEND PROPERTY WEFT_REGISTRARS ${name}::add_cuda_to)
  endif()
endfunction()

# Adds `source`, compiled with OpenMP, or the other file where there is none. No other file gets OpenMP's flags.
function(weft_add_openmp_source source)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OTHERWISE" "")
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(NOT OpenMP_CXX_FOUND)
    target_sources(weft_benchmarks PRIVATE ${arg_OTHERWISE})
    return()
  endif()
  target_sources(weft_benchmarks PRIVATE ${source})
  target_link_libraries(weft_benchmarks PRIVATE ${OpenMP_CXX_LIBRARIES})
  separate_arguments(flags NATIVE_COMMAND "${OpenMP_CXX_FLAGS}")
  set_source_files_properties(${source} TARGET_DIRECTORY weft_benchmarks PROPERTIES COMPILE_OPTIONS "${flags}")
endfunction()

# Adds `source`, which includes Taskflow 4, or the other file where there is none.
function(weft_add_taskflow_source source)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OTHERWISE" "")
  find_path(WEFT_TASKFLOW_INCLUDE_DIR taskflow/taskflow.hpp HINTS "${WEFT_LOCAL_PREFIX}/include")
  set(taskflow_4 "")
  if(WEFT_TASKFLOW_INCLUDE_DIR)
    file(STRINGS "${WEFT_TASKFLOW_INCLUDE_DIR}/taskflow/taskflow.hpp" taskflow_4 REGEX "define TF_VERSION 4.....$")
  endif()
  if(NOT taskflow_4)
    target_sources(weft_benchmarks PRIVATE ${arg_OTHERWISE})
    return()
  endif()
  target_sources(weft_benchmarks PRIVATE ${source})
  # The folder may hold other packages' headers. So only this file sees it, and only after the system's own folders.
  set_source_files_properties(${source} TARGET_DIRECTORY weft_benchmarks
                              PROPERTIES COMPILE_OPTIONS "-idirafter${WEFT_TASKFLOW_INCLUDE_DIR}")
endfunction()

add_subdirectory(../files files)
add_subdirectory(../support support)

# In the order of the table.
add_subdirectory(scheduler)
add_subdirectory(overhead)
add_subdirectory(patterns)
add_subdirectory(gpu_graphs)
foreach(workload IN LISTS WEFT_WORKLOADS)
  add_subdirectory("${PROJECT_SOURCE_DIR}/workloads/${workload}/bench" ${workload})
endforeach()
add_subdirectory(pipeline)

get_property(registrars TARGET weft_benchmarks PROPERTY WEFT_REGISTRARS)
foreach(registrar IN LISTS registrars)
  string(REGEX REPLACE "(.*)::(.*)" "namespace \\1 { void \\2(Registry&); }\n" declaration "${registrar}")
  string(APPEND declarations "${declaration}")
  string(APPEND calls "  ${registrar}(registry);\n")
endforeach()
configure_file(../interface/built_in.cpp.in built_in.cpp @ONLY)
target_sources(weft_benchmarks PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/built_in.cpp")
