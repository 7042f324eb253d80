# The namespace is `sorting`, since weft::workloads::sort is a function.
weft_add_workload(sorting
  SOURCES command.cpp cpu_benchmark.cpp cpu_sort.cpp
  CUDA_SOURCES cub_sort.cu cuda_benchmark.cpp cuda_sort.cpp device_problem.cu)
