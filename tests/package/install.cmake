# Installs the build, and moves the installation to where the other tests use it.

cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

file(REMOVE_RECURSE "${INSTALLATION}")
run("${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${SCRATCH}")
file(RENAME "${SCRATCH}" "${INSTALLATION}")
expect_program_in("${INSTALLATION}")
