weft_add_workload(search
  SOURCES batches.cpp command.cpp cpu_searcher.cpp grid_search.cpp instances.cpp other_ranks.cpp point_writer.cpp
          problem_files.cpp schedule.cpp search.cpp search_benchmark.cpp sha256.cpp
  CUDA_SOURCES cuda_searcher.cpp search_cuda.cpp thrust_search.cu)
# They must give the values that were tested.
set_source_files_properties(grid_search.cpp point_writer.cpp TARGET_DIRECTORY weft_workloads
                            PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
