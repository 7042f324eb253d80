execute_process(COMMAND "${MPIEXEC_EXECUTABLE}" --version OUTPUT_VARIABLE launcher ERROR_QUIET)
if(NOT launcher MATCHES "Open ?(MPI|RTE)")
  message(STATUS "weft: the tests of several ranks need Open MPI's mpirun, and are left out")
  return()
endif()

add_executable(weft_mpi_tests)
weft_extend_test(weft_mpi_tests SOURCES main.cpp message_test.cpp CUDA_SOURCES gpu_message_test.cpp
                 LIBRARIES weft::mpi GTest::gmock)
weft_configure(weft_mpi_tests)
target_include_directories(weft_mpi_tests PRIVATE ..)
target_compile_options(weft_mpi_tests PRIVATE $<$<CONFIG:Release>:-O1>)

add_executable(weft_example_ring "${PROJECT_SOURCE_DIR}/docs/examples/ring.cpp")
weft_configure(weft_example_ring)
target_link_libraries(weft_example_ring PRIVATE weft::mpi)

set(parts messages gpu_messages failures)
if(TARGET weft)
  list(APPEND parts search stencil gpu_stencil)
endif()
foreach(part IN LISTS parts)
  add_test(NAME Ranks.${part}
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/ranks_test.sh" ${part} "${PROJECT_BINARY_DIR}/bin" "${MPIEXEC_EXECUTABLE}")
  set_tests_properties(Ranks.${part} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
endforeach()

find_package(OpenMP QUIET COMPONENTS CXX)
if(TARGET weft_workloads AND OpenMP_CXX_FOUND)
  add_executable(weft_mpi_measure EXCLUDE_FROM_ALL measure.cpp)
  weft_configure(weft_mpi_measure)
  target_link_libraries(weft_mpi_measure PRIVATE weft::mpi weft_benchmarks OpenMP::OpenMP_CXX)
endif()
