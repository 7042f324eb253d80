# The namespace is axpy, since the public function is weft::workloads::saxpy.
weft_add_workload(axpy
  SOURCES cpu_benchmark.cpp host_arrays.cpp launches.cpp problem.cpp saxpy.cpp
  CUDA_SOURCES device_arrays.cu device_benchmark.cpp host_benchmark.cpp host_pipeline.cpp saxpy_cuda.cpp
               thrust_saxpy.cu)
