# Installs the build, moves the installation, and uses it as another project would.

cmake_minimum_required(VERSION 3.22)

function(run)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${ARGN}\nended with ${status}:\n${output}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect_output pattern)
  run(${ARGN})
  if(NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "${ARGN}\nprinted nothing like '${pattern}':\n${output}")
  endif()
endfunction()

set(prefix "${SCRATCH}/prefix")
unset(ENV{DESTDIR})
file(REMOVE_RECURSE "${SCRATCH}")
run("${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${SCRATCH}/before moving")
file(RENAME "${SCRATCH}/before moving" "${prefix}")

expect_output("super_light" "${prefix}/${BINDIR}/weft" list)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${prefix}/${BINDIR}/weft" RESOLVED_DEPENDENCIES_VAR libraries
     PRE_INCLUDE_REGEXES "^libweft" PRE_EXCLUDE_REGEXES ".")
foreach(library IN LISTS libraries)
  cmake_path(IS_PREFIX prefix "${library}" NORMALIZE is_installed)
  if(NOT is_installed)
    message(FATAL_ERROR "the installed program loads ${library}")
  endif()
endforeach()

run("${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}/consumer" -B "${SCRATCH}/consumer" -G "${GENERATOR}"
    "-DCMAKE_CXX_COMPILER=${COMPILER}" "-DCMAKE_PREFIX_PATH=${prefix}" "-DCUDAToolkit_ROOT=${CUDA_BIN}/..")
run("${CMAKE_COMMAND}" --build "${SCRATCH}/consumer" --parallel 1)
expect_output("^sum 2016\n$" "${SCRATCH}/consumer/uses_runtime")
if(HAS_CUDA)
  expect_output("^(no GPU|GPU wrote 7)\n$" "${SCRATCH}/consumer/uses_cuda")
endif()
file(REMOVE_RECURSE "${SCRATCH}")
