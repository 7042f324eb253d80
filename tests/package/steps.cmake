# What the package tests share. Each is a script that is given SOURCE, BUILD and a SCRATCH folder of its own.
# INSTALLATION is where install.cmake leaves weft for the tests that require the fixture of that name.

load_cache("${BUILD}" READ_WITH_PREFIX built_ CMAKE_CXX_COMPILER CMAKE_GENERATOR CMAKE_INSTALL_BINDIR
           CMAKE_INSTALL_DATAROOTDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR CUDAToolkit_BIN_DIR WEFT_CLANG WEFT_CUDA
           WEFT_DPKG_SHLIBDEPS WEFT_HIGHWAY_INCLUDE_DIR MPI_CXX_HEADER_DIR)
set(compiler "${built_CMAKE_CXX_COMPILER}")
set(has_cuda OFF)
if(built_WEFT_CUDA AND EXISTS "${BUILD}/lib/libweft_cuda.so")
  set(has_cuda ON)
endif()
unset(ENV{DESTDIR})
file(REMOVE_RECURSE "${SCRATCH}")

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

function(configure source build)
  run("${CMAKE_COMMAND}" -S "${source}" -B "${build}" -G "${built_CMAKE_GENERATOR}"
      "-DCMAKE_CXX_COMPILER=${compiler}" "-DCUDAToolkit_ROOT=${built_CUDAToolkit_BIN_DIR}/.." ${ARGN})
endfunction()

# The program under `prefix` checks some rows, with the libraries that are there.
function(expect_program_in prefix)
  set(program "${prefix}/${built_CMAKE_INSTALL_BINDIR}/weft")
  expect_output("render_rgb" "${program}" run --quick --runtime sleep --device cpu saxpy render_rgb)
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${program}" RESOLVED_DEPENDENCIES_VAR libraries
       PRE_INCLUDE_REGEXES "^libweft" PRE_EXCLUDE_REGEXES ".")
  foreach(library IN LISTS libraries)
    cmake_path(IS_PREFIX prefix "${library}" NORMALIZE is_installed)
    if(NOT is_installed)
      message(FATAL_ERROR "the installed program loads ${library}")
    endif()
  endforeach()
endfunction()
