weft_add_test(weft_search_tests
  SOURCES command_test.cpp search_test.cpp sharing_test.cpp
  CUDA_SOURCES gpu_search_test.cpp
  LIBRARIES weft::workloads weft::kernels)
# The tests' own copies of the exact expression must round as the kernels' do.
target_compile_options(weft_search_tests PRIVATE -ffp-contract=off)

if(TARGET weft_mpi AND MPIEXEC_EXECUTABLE)
  execute_process(COMMAND "${MPIEXEC_EXECUTABLE}" --version OUTPUT_VARIABLE launcher ERROR_QUIET)
  if(launcher MATCHES "Open ?(MPI|RTE)")
    add_test(NAME Search.RunsUnderMpirun
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/mpi_test.sh" "$<TARGET_FILE:weft>" "${MPIEXEC_EXECUTABLE}")
    set_tests_properties(Search.RunsUnderMpirun PROPERTIES TIMEOUT 120)
  endif()
endif()
