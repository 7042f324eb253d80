weft_add_kernels(
  EXPORTS saxpy saxpy_plain saxpy_vector
  SOURCES saxpy.cpp CUDA_SOURCES saxpy_cuda.cu)

if(NOT WEFT_HAS_ISPC)
  weft_add_kernels(VECTOR_SOURCES lines_highway.cpp)
  return()
endif()
weft_add_kernels(SOURCES lines_ispc.cpp)

# One object for each instruction set, in place of ISPC's own dispatch, so that a caller can choose among them.
set(sets sse4 avx2 avx512)
set(ispc_targets sse4-i32x4 avx2-i32x8 avx512skx-i32x16)
foreach(set ispc_target IN ZIP_LISTS sets ispc_targets)
  add_library(weft_saxpy_${set} OBJECT lines.ispc)
  set_target_properties(weft_saxpy_${set} PROPERTIES ISPC_INSTRUCTION_SETS ${ispc_target} POSITION_INDEPENDENT_CODE ON)
  target_compile_definitions(weft_saxpy_${set} PRIVATE SAXPY_LINES=weft_saxpy_lines_${set})
  target_compile_options(weft_saxpy_${set} PRIVATE --opt=disable-fma)
  target_sources(weft_kernels_internals PRIVATE $<TARGET_OBJECTS:weft_saxpy_${set}>)
endforeach()
