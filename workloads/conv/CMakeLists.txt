weft_add_workload(conv
  SOURCES command.cpp conv.cpp cpu_benchmark.cpp launches.cpp
  CUDA_SOURCES conv_cuda.cpp cudnn.cpp device_benchmark.cpp device_problem.cu launches_cuda.cpp)
