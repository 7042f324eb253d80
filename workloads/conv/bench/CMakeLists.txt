weft_add_benchmarks(conv
  SOURCES command.cpp cpu_benchmark.cpp
  CUDA_SOURCES command_cuda.cpp cuda_benchmark.cpp cudnn.cpp device_problem.cu)
