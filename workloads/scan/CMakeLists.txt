weft_add_workload(scan
  SOURCES cpu_benchmark.cpp cpu_references.cpp cpu_scan.cpp scan.cpp
  CUDA_SOURCES cuda_scan.cpp device_problem.cu library_scan.cu scan_cuda.cpp)
