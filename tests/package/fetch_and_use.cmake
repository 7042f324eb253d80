# Builds a project that takes weft by FetchContent, as a machine with no CUDA Toolkit and no ISPC would: first the
# runtime, with no package but spdlog to be found, then the workloads, with none of the program's packages, and then all
# of weft, with no optional package.

cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

# Unoptimised and with the standard headers precompiled, a second build of weft takes a fraction of the first's time.
set(standard "${SCRATCH}/standard.hpp")
foreach(name IN ITEMS algorithm array atomic chrono deque filesystem fstream functional map memory mutex optional random
                      ranges set span sstream thread unordered_map vector)
  file(APPEND "${standard}" "#include <${name}>\n")
endforeach()
set(flags "")
if(built_WEFT_CLANG) # It takes half as long as GCC, and it shows that Clang builds weft.
  set(compiler "${built_WEFT_CLANG}")
  set(flags -fpch-instantiate-templates -Xclang -fno-validate-pch)
endif()
run("${compiler}" ${flags} -std=c++20 -fPIC -fno-semantic-interposition -x c++-header "${standard}" -o "${standard}.gch")
list(JOIN flags " " flags)

set(build "${SCRATCH}/build")
function(build_without)
  list(TRANSFORM ARGN REPLACE ".+" "-DCMAKE_DISABLE_FIND_PACKAGE_\\0=ON" OUTPUT_VARIABLE absent)
  configure("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/consumer" "${build}" "-UCMAKE_DISABLE_FIND_PACKAGE_*" ${absent} ${options}
            "-DREPOSITORY=${SOURCE}" "-DFETCHCONTENT_SOURCE_DIR_WEFT=${SOURCE}"
            "-DCMAKE_CXX_FLAGS=${flags} -include \"${standard}\"")
  run("${CMAKE_COMMAND}" --build "${build}" --parallel 1)
endfunction()

set(optional CUDAToolkit GTest MPI OpenMP)
set(of_the_program CLI11 ICU nlohmann_json OpenSSL PNG TBB)
build_without(${optional} ${of_the_program})
expect_output("^sum 2016\n$" "${build}/uses_runtime")
foreach(folder IN ITEMS harness tests workloads)
  if(EXISTS "${build}/_deps/weft-build/${folder}")
    message(FATAL_ERROR "a subproject configures ${folder}")
  endif()
endforeach()

set(options -DWEFT_BUILD_WORKLOADS=ON -DWEFT_ISPC=OFF -DWEFT_TASKFLOW_INCLUDE_DIR=
            "-DCMAKE_INSTALL_BINDIR=${built_CMAKE_INSTALL_BINDIR}"
            "-DWEFT_HIGHWAY_INCLUDE_DIR=${built_WEFT_HIGHWAY_INCLUDE_DIR}")
build_without(${optional} ${of_the_program})
expect_output("^pixel 1 0.5 0.5\n$" "${build}/uses_workloads")

list(APPEND options -DWEFT_BUILD_PROGRAM=ON)
build_without(${optional})

set(prefix "${SCRATCH}/prefix")
run("${CMAKE_COMMAND}" --install "${build}" --prefix "${prefix}")
expect_program_in("${prefix}")
expect_output("built without ISPC" "${prefix}/${built_CMAKE_INSTALL_BINDIR}/weft" info)
file(GLOB_RECURSE installed "${prefix}/include/*" "${prefix}/lib*/*.so")
foreach(file IN LISTS installed)
  file(STRINGS "${file}" uses_cuda REGEX "^#include <.*cuda|^libcudart" LIMIT_COUNT 1)
  if(uses_cuda)
    message(FATAL_ERROR "${file} needs CUDA: ${uses_cuda}")
  endif()
endforeach()
file(REMOVE_RECURSE "${SCRATCH}")
