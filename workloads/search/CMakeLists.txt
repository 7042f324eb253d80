weft_add_workload(search
  SOURCES batches.cpp command.cpp cpu_searcher.cpp grid_search.cpp instances.cpp point_writer.cpp problem_files.cpp
          rank_protocol.cpp ranks.cpp schedule.cpp search.cpp search_benchmark.cpp sha256.cpp
  CUDA_SOURCES cuda_searcher.cpp search_cuda.cpp thrust_search.cu)
# They must give the values that were tested.
set_source_files_properties(grid_search.cpp point_writer.cpp TARGET_DIRECTORY weft_workloads
                            PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

# Only this module links MPI, and only a search that was started as several ranks loads it.
option(WEFT_MPI "Use MPI if it is there" ON)
set(mpi_module "")
if(WEFT_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(WEFT_MPI AND MPI_CXX_FOUND)
  add_library(weft_mpi MODULE mpi_ranks.cpp)
  weft_configure(weft_mpi)
  set_target_properties(weft_mpi PROPERTIES OUTPUT_NAME weft_mpi-${PROJECT_VERSION})
  target_include_directories(weft_mpi PRIVATE .. "${PROJECT_SOURCE_DIR}/runtime/include")
  target_link_libraries(weft_mpi PRIVATE MPI::MPI_CXX)
  add_dependencies(weft_workloads weft_mpi)
  weft_install_target(weft_mpi LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
  set(mpi_module "$<TARGET_FILE_NAME:weft_mpi>")
endif()
set_source_files_properties(ranks.cpp TARGET_DIRECTORY weft_workloads
                            PROPERTIES COMPILE_DEFINITIONS "WEFT_MPI_MODULE=\"${mpi_module}\"")
target_link_libraries(weft_workloads PRIVATE ${CMAKE_DL_LIBS})
