find_package(OpenSSL REQUIRED COMPONENTS Crypto)
target_link_libraries(weft_benchmarks PRIVATE OpenSSL::Crypto)

weft_add_benchmarks(search
  SOURCES command.cpp instances.cpp other_ranks.cpp point_writer.cpp problem_files.cpp search.cpp search_benchmark.cpp
          sha256.cpp
  CUDA_SOURCES search_cuda.cpp thrust_search.cu)
# It must give the values that were tested.
set_source_files_properties(point_writer.cpp TARGET_DIRECTORY weft_benchmarks PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
