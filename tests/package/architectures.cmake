# Pairs toolkits with GPUs: first the rule alone, and then, where there is a toolkit, weft's own configuration.

cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")
include("${SOURCE}/tools/cmake/WeftGpuArchitectures.cmake")

set(known_12.6 50 52 53 60 61 62 70 72 75 80 86 87 89 90)
set(known_13.0 75 80 86 87 88 89 90 100 110 103 120 121)

function(expect_fit toolkit wanted expected remark)
  weft_fit_architectures(TOOLKIT ${toolkit} KNOWN ${known_${toolkit}} WANTED ${wanted})
  if(NOT "${architectures}" STREQUAL "${expected}" OR NOT "${remarks}" MATCHES "${remark}")
    message(FATAL_ERROR "CUDA ${toolkit} and '${wanted}' gave '${architectures}' and '${remarks}'")
  endif()
endfunction()

expect_fit(12.6 70 70 "^$")
expect_fit(13.0 "75-virtual;90a;120-real" "75-virtual;90a;120-real" "^$")
expect_fit(13.0 70 "" "7.0: install CUDA Toolkit 12")
expect_fit(12.6 61 "" "7.0 or later.*6.1")
expect_fit(13.0 "61;86" 86 "6.1")
expect_fit(12.6 "120;90" 90 "12.0.*sm_90.*12.8")
expect_fit(12.6 all-major "70-real;80-real;90" "^$")
expect_fit(13.0 all-major "75-real;80-real;90-real;100-real;110-real;120" "^$")
expect_fit(12.6 all "70-real;72-real;75-real;80-real;86-real;87-real;89-real;90" "^$")

if(NOT has_cuda)
  return()
endif()

# The modules alone, since the rest of the configuration takes longer and decides nothing about CUDA.
file(WRITE "${SCRATCH}/CMakeLists.txt" "cmake_minimum_required(VERSION 3.22)
project(languages CXX)
set(WEFT_CUDA ON)
set(WEFT_BUILD_TESTS ON)
list(APPEND CMAKE_MODULE_PATH [[${SOURCE}/tools/cmake]])
include(WeftLanguages)
")
function(expect_no_cuda pattern)
  expect_output("without CUDA.*${pattern}.*weft: CUDA OFF" "${CMAKE_COMMAND}" -E env --unset=CUDAARCHS ${ARGN}
                "${CMAKE_COMMAND}" -S "${SCRATCH}" -B "${SCRATCH}/build" -G "${built_CMAKE_GENERATOR}"
                "-DCMAKE_CXX_COMPILER=${compiler}" "-DCUDAToolkit_ROOT=${built_CUDAToolkit_BIN_DIR}/..")
endfunction()

file(WRITE "${SCRATCH}/bin/nvidia-smi" "#!/bin/sh\necho 6.1\n")
file(WRITE "${SCRATCH}/bin/refused-g++" "#!/bin/sh\necho 'error: unsupported GNU version' >&2\nexit 1\n")
file(CHMOD "${SCRATCH}/bin/nvidia-smi" "${SCRATCH}/bin/refused-g++" PERMISSIONS OWNER_READ OWNER_EXECUTE)
expect_no_cuda("6\\.1" "PATH=${SCRATCH}/bin:$ENV{PATH}")
expect_no_cuda("CUDAHOSTCXX" "CUDAHOSTCXX=${SCRATCH}/bin/refused-g++")
file(REMOVE_RECURSE "${SCRATCH}")
