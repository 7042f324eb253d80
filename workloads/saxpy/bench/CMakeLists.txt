# The namespace is axpy, since the public function is weft::workloads::saxpy.
weft_add_benchmarks(axpy
  SOURCES cpu_benchmark.cpp host_arrays.cpp problem.cpp saxpy.cpp
  CUDA_SOURCES device_arrays.cu device_benchmark.cpp host_benchmark.cpp saxpy_cuda.cpp thrust_saxpy.cu)
