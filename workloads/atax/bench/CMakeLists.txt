# weft::workloads::atax is a function, so the namespace has another name.
weft_add_benchmarks(atax_workload
  SOURCES command.cpp comparison.cpp cpu_benchmark.cpp problem.cpp
  CUDA_SOURCES cuda_atax.cpp cuda_benchmark.cpp device_fill.cu)

weft_add_openmp_source(openmp_loop.cpp OTHERWISE openmp_absent.cpp)

# The references mark their dot product as a SIMD reduction, which needs no OpenMP library.
set_source_files_properties(cpu_benchmark.cpp TARGET_DIRECTORY weft_benchmarks PROPERTIES COMPILE_OPTIONS -fopenmp-simd)
