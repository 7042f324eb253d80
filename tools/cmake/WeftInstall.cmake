# What `cmake --install` adds to the libraries and the program: headers, the manual, and what find_package(weft) finds.

if(WEFT_BUILD_WORKLOADS)
  set(needs_cuda "")
  if(NOT WEFT_HAS_CUDA)
    set(needs_cuda PATTERN "*_cuda.hpp" EXCLUDE)
  endif()
  install(DIRECTORY kernels/include/ workloads/include/ TYPE INCLUDE ${needs_cuda} PATTERN detail EXCLUDE)
  # A plug-in is written against the headers that the built-in workloads use. <weft/workloads/plugin.hpp> finds them
  # beside itself.
  set(interface arguments.hpp benchmark.hpp context.hpp errors.hpp test.hpp)
  list(TRANSFORM interface PREPEND workloads/interface/)
  install(FILES ${interface} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/weft/workloads/interface")
  install(FILES workloads/support/timing.hpp DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/weft/workloads/support")
endif()
if(PROJECT_IS_TOP_LEVEL)
  install(FILES README.md TYPE DOC)
  # The pipeline example's headers are links to those that the program times.
  install(DIRECTORY docs TYPE DOC REGEX "examples/pipeline/.*\\.hpp$" EXCLUDE)
  install(FILES harness/benchmarks/pipeline/latency_log.hpp harness/benchmarks/pipeline/pipeline.hpp
          DESTINATION "${CMAKE_INSTALL_DOCDIR}/docs/examples/pipeline")
endif()

# A machine that gets a package may have no toolkit. So a copy of cudart goes along, last on the search path.
if(WEFT_HAS_CUDA AND PROJECT_IS_TOP_LEVEL)
  file(REAL_PATH "${CUDA_cudart_LIBRARY}" cudart)
  install(FILES "${cudart}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/weft" RENAME libcudart.so.${CUDAToolkit_VERSION_MAJOR})
  cmake_path(GET CUDA_cudart_LIBRARY PARENT_PATH toolkit_libraries)
  foreach(target IN ITEMS weft_cuda weft_kernels weft_workloads weft)
    if(TARGET ${target})
      get_target_property(own_libraries ${target} INSTALL_RPATH)
      set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "${toolkit_libraries}" "${own_libraries}/weft")
    endif()
  endforeach()
endif()

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/weft")
set(parts "")
foreach(part IN ITEMS runtime cuda mpi kernels workloads) # Each after those that it links.
  if(TARGET weft_${part})
    list(APPEND parts ${part})
    install(EXPORT weft_${part} NAMESPACE weft:: DESTINATION "${package_folder}")
  endif()
endforeach()
list(JOIN parts ", " parts_text)

include(CMakePackageConfigHelpers)
configure_package_config_file("${CMAKE_CURRENT_LIST_DIR}/weftConfig.cmake.in" "${PROJECT_BINARY_DIR}/weftConfig.cmake"
                              INSTALL_DESTINATION "${package_folder}")
# A program written against one release works with every later one.
write_basic_package_version_file("${PROJECT_BINARY_DIR}/weftConfigVersion.cmake" COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/weftConfig.cmake" "${PROJECT_BINARY_DIR}/weftConfigVersion.cmake"
        DESTINATION "${package_folder}")
