weft_add_library(kernels src/instruction_set.cpp)
target_include_directories(weft_kernels PRIVATE src)
# Paths must agree on which side of a bound a value falls, so a fused multiply-add is used only where it is written.
target_compile_options(weft_kernels PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>")
if(WEFT_HAS_CUDA)
  target_link_libraries(weft_kernels PUBLIC CUDA::cudart)
endif()
set(vector_compiler "C++ intrinsics (built without ISPC)")
if(WEFT_HAS_ISPC)
  set(vector_compiler "ISPC ${CMAKE_ISPC_COMPILER_VERSION}")
endif()
set_source_files_properties(src/instruction_set.cpp PROPERTIES
  COMPILE_DEFINITIONS "WEFT_VECTOR_COMPILER=\"${vector_compiler}\"")

# Adds the calling folder's files.
function(weft_add_kernels)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "SOURCES;CUDA_SOURCES")
  target_sources(weft_kernels PRIVATE ${arg_SOURCES})
  if(WEFT_HAS_CUDA)
    target_sources(weft_kernels PRIVATE ${arg_CUDA_SOURCES})
  endif()
endfunction()

add_subdirectory(src/saxpy)
add_subdirectory(src/scan)
add_subdirectory(src/compaction)
add_subdirectory(src/sort)
add_subdirectory(src/render)
add_subdirectory(src/search)
