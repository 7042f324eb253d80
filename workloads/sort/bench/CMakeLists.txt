# The namespace is `sorting`, since weft::workloads::sort is a function.
weft_add_benchmarks(sorting
  SOURCES command.cpp cpu_benchmark.cpp
  CUDA_SOURCES cub_sort.cu cuda_benchmark.cpp device_problem.cu)
