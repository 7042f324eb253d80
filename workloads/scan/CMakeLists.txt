weft_add_workload(scan
  SOURCES cpu_benchmark.cpp cpu_references.cpp cpu_scan.cpp scan.cpp
  CUDA_SOURCES cub_scan.cu cuda_benchmark.cpp device_problem.cu)
