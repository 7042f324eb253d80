weft_add_workload(saxpy
  SOURCES cpu_benchmark.cpp host_arrays.cpp problem.cpp saxpy.cpp
  CUDA_SOURCES device_arrays.cu device_benchmark.cpp host_benchmark.cpp host_pipeline.cpp saxpy_cuda.cpp)
