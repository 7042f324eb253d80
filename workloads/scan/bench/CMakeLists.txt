weft_add_benchmarks(scan
  SOURCES cpu_benchmark.cpp cpu_references.cpp scan.cpp
  CUDA_SOURCES device_problem.cu library_scan.cu scan_cuda.cpp)
