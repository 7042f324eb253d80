weft_add_benchmarks(scan
  SOURCES command.cpp cpu_benchmark.cpp cpu_references.cpp
  CUDA_SOURCES command_cuda.cpp cuda_benchmark.cpp device_problem.cu library_scan.cu)
