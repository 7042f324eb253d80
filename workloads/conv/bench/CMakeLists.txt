weft_add_benchmarks(conv
  SOURCES command.cpp conv.cpp cpu_benchmark.cpp
  CUDA_SOURCES conv_cuda.cpp cudnn.cpp device_benchmark.cpp device_problem.cu)
