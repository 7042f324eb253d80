# What cpack makes: a tarball, and a .deb where Debian's tools are.

set(CPACK_GENERATOR TGZ)
find_program(WEFT_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(WEFT_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_SOURCE_GENERATOR "") # It would take in the build folders. `git archive` does that job.
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME "weft-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The weft project" CACHE STRING "The maintainer that a package names")
set(CPACK_PACKAGE_DESCRIPTION "The libraries, their headers and CMake package, the manual, and the weft program.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Only a job of several ranks loads MPI, so the package suggests it and does not depend on it.
if(WEFT_DPKG_SHLIBDEPS AND TARGET weft_mpi)
  list(GET MPI_CXX_LIB_NAMES -1 name)
  file(REAL_PATH "${MPI_${name}_LIBRARY}" library)
  execute_process(COMMAND dpkg-query --search "${library}" OUTPUT_VARIABLE owner ERROR_QUIET)
  if(owner MATCHES "^([a-z0-9][a-z0-9.+-]+):")
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS ${CMAKE_MATCH_1})
    set(CPACK_PROJECT_CONFIG_FILE "${PROJECT_BINARY_DIR}/CPackWithoutMpi.cmake")
    file(WRITE "${CPACK_PROJECT_CONFIG_FILE}" "set(SHLIBDEPS_EXECUTABLE [[${WEFT_DPKG_SHLIBDEPS}]] -x${CMAKE_MATCH_1})\n")
  endif()
endif()
include(CPack)
