# Finds the optional compilers, and sets WEFT_HAS_CUDA and WEFT_HAS_ISPC.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

# tools/run puts there what the distribution does not package.
set(WEFT_LOCAL_PREFIX "${PROJECT_SOURCE_DIR}/.deps")

set(WEFT_HAS_CUDA OFF)
if(WEFT_CUDA)
  find_package(CUDAToolkit 12 QUIET)
  set(WEFT_HAS_CUDA ${CUDAToolkit_FOUND})
endif()
if(WEFT_HAS_CUDA AND (WEFT_BUILD_WORKLOADS OR WEFT_BUILD_TESTS))
  if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
  endif()
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE present RESULT_VARIABLE failed ERROR_QUIET)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" present "${present}")
    string(REPLACE "." "" present "${present}")
    list(REMOVE_DUPLICATES present)
    if(failed OR NOT present)
      set(present 90)
    endif()
    set(CMAKE_CUDA_ARCHITECTURES "${present}" CACHE STRING "The GPUs to build for")
  endif()
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  enable_language(CUDA)
endif()

set(WEFT_HAS_ISPC OFF)
if(WEFT_ISPC AND WEFT_BUILD_WORKLOADS AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  find_program(CMAKE_ISPC_COMPILER ispc PATHS "${WEFT_LOCAL_PREFIX}/bin")
  if(CMAKE_ISPC_COMPILER)
    enable_language(ISPC)
    set(WEFT_HAS_ISPC ON)
  endif()
endif()

message(STATUS "weft: CUDA ${WEFT_HAS_CUDA}, ISPC ${WEFT_HAS_ISPC}")
