# Builds the release's examples against the installation, and leaves them in SCRATCH for released_test.sh.

cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/../steps.cmake")

set(cuda "")
if(has_cuda)
  load_cache("${BUILD}" READ_WITH_PREFIX built_ CMAKE_CUDA_ARCHITECTURES)
  set(ENV{CUDAARCHS} "${built_CMAKE_CUDA_ARCHITECTURES}")
  set(cuda "-DCMAKE_CUDA_COMPILER=${built_CUDAToolkit_BIN_DIR}/nvcc")
endif()
configure("${CMAKE_CURRENT_LIST_DIR}/consumer" "${SCRATCH}" "-DCMAKE_PREFIX_PATH=${INSTALLATION}" ${cuda})
run("${CMAKE_COMMAND}" --build "${SCRATCH}" --parallel 1)
