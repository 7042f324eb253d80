weft_add_workload(search
  SOURCES batches.cpp built_in_instance.cpp cpu_searcher.cpp point_writer.cpp problem_files.cpp search.cpp
          search_benchmark.cpp sha256.cpp
  CUDA_SOURCES cuda_searcher.cpp search_cuda.cpp thrust_search.cu)
# It must print the values that were tested.
set_source_files_properties(point_writer.cpp TARGET_DIRECTORY weft_workloads PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
