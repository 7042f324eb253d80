weft_add_benchmarks(compaction
  SOURCES command.cpp cpu_benchmark.cpp launches.cpp
  CUDA_SOURCES command_cuda.cpp cuda_benchmark.cpp device_problem.cu launches_cuda.cpp library_select.cu)
