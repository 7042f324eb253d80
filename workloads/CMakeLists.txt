find_package(TBB REQUIRED)
find_package(fmt REQUIRED)

weft_add_library(workloads interface/arguments.cpp interface/registry.cpp)
target_include_directories(weft_workloads PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>")
target_link_libraries(weft_workloads PUBLIC weft::runtime weft::kernels PRIVATE TBB::tbb fmt::fmt)
# A short loop that lies across two cache lines takes half as long again. Without this, the times of the test bodies and
# references would depend on where the linker puts them.
target_compile_options(weft_workloads PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-falign-loops=32>)
if(WEFT_HAS_CUDA)
  target_link_libraries(weft_workloads PUBLIC weft::cuda)
endif()

# Adds the calling folder's files, and has built_in_workloads() call <name>::add_to and <name>::add_cuda_to.
function(weft_add_workload name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;CUDA_SOURCES")
  target_sources(weft_workloads PRIVATE ${arg_SOURCES})
  set_property(TARGET weft_workloads APPEND PROPERTY WEFT_REGISTRARS ${name}::add_to)
  if(WEFT_HAS_CUDA AND arg_CUDA_SOURCES)
    target_sources(weft_workloads PRIVATE ${arg_CUDA_SOURCES})
    set_property(TARGET weft_workloads APPEND PROPERTY WEFT_REGISTRARS ${name}::add_cuda_to)
  endif()
endfunction()

add_subdirectory(files)
add_subdirectory(support)

# In the order of the table.
add_subdirectory(scheduler)
add_subdirectory(overhead)
add_subdirectory(saxpy)
add_subdirectory(scan)
add_subdirectory(compaction)
add_subdirectory(sort)
add_subdirectory(render)
add_subdirectory(search)
add_subdirectory(atax)
add_subdirectory(stencil)
add_subdirectory(conv)
add_subdirectory(pipeline)

get_property(registrars TARGET weft_workloads PROPERTY WEFT_REGISTRARS)
foreach(registrar IN LISTS registrars)
  string(REGEX REPLACE "(.*)::(.*)" "namespace \\1 { void \\2(Registry&); }\n" declaration "${registrar}")
  string(APPEND declarations "${declaration}")
  string(APPEND calls "  ${registrar}(registry);\n")
endforeach()
configure_file(interface/built_in.cpp.in built_in.cpp @ONLY)
target_sources(weft_workloads PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/built_in.cpp")
