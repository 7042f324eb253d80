# Finds the optional compilers, and sets WEFT_HAS_CUDA and WEFT_HAS_ISPC.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

# tools/run puts there what the distribution does not package.
set(WEFT_LOCAL_PREFIX "${PROJECT_SOURCE_DIR}/.deps")

include(WeftCuda)

set(WEFT_HAS_ISPC OFF)
if(WEFT_ISPC AND WEFT_BUILD_WORKLOADS AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  find_program(CMAKE_ISPC_COMPILER ispc PATHS "${WEFT_LOCAL_PREFIX}/bin")
  if(CMAKE_ISPC_COMPILER)
    enable_language(ISPC)
    set(WEFT_HAS_ISPC ON)
  endif()
endif()

message(STATUS "weft: CUDA ${WEFT_HAS_CUDA}, ISPC ${WEFT_HAS_ISPC}")
