# Makes the packages, and runs the program out of each.

cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

run("${CMAKE_CPACK_COMMAND}" --config "${BUILD}/CPackConfig.cmake" -B "${SCRATCH}")

file(GLOB tarball "${SCRATCH}/weft-*.tar.gz")
file(ARCHIVE_EXTRACT INPUT "${tarball}" DESTINATION "${SCRATCH}/tarball")
file(GLOB prefix "${SCRATCH}/tarball/*")
expect_program_in("${prefix}")
if(has_cuda)
  set(ENV{LD_LIBRARY_PATH} "${prefix}/${built_CMAKE_INSTALL_LIBDIR}/weft")
  expect_output("/weft/libcudart" ldd "${prefix}/${built_CMAKE_INSTALL_BINDIR}/weft")
  unset(ENV{LD_LIBRARY_PATH})
  expect_output("RUNPATH[^\n]*:[$]ORIGIN[^:]*/weft" readelf -d "${prefix}/${built_CMAKE_INSTALL_BINDIR}/weft")
endif()

if(built_WEFT_DPKG_SHLIBDEPS)
  file(GLOB deb "${SCRATCH}/weft_*.deb")
  expect_output("libicu.*libpng.*libspdlog.*libstdc[+][+].*libtbb" dpkg-deb --field "${deb}" Depends)
  run(dpkg-deb --field "${deb}" Depends)
  if(output MATCHES "mpi")
    message(FATAL_ERROR "the package depends on MPI: ${output}")
  endif()
  run(dpkg-deb --extract "${deb}" "${SCRATCH}/deb")
  expect_program_in("${SCRATCH}/deb/usr")
endif()
file(REMOVE_RECURSE "${SCRATCH}")
