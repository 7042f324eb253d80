weft_add_workload(
  EXPORTS grid_search
  SOURCES batches.cpp cpu_searcher.cpp grid_search.cpp schedule.cpp
  CUDA_SOURCES cuda_searcher.cpp grid_search_cuda.cpp)
# It must give the values that were tested.
set_source_files_properties(grid_search.cpp TARGET_DIRECTORY weft_workloads_internals
                            PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
