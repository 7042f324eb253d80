# The namespace is axpy, since the public function is weft::workloads::saxpy.
weft_add_benchmarks(axpy
  SOURCES command.cpp cpu_benchmark.cpp host_arrays.cpp problem.cpp
  CUDA_SOURCES cuda_benchmark.cpp device_arrays.cu thrust_saxpy.cu)
