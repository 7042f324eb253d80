weft_add_benchmarks(overhead
  SOURCES bulk.cpp graph.cpp overhead.cpp tally.cpp tbb_peers.cpp
  CUDA_SOURCES gpu_chain.cpp step_kernels.cu)

weft_add_openmp_source(openmp_peers.cpp OTHERWISE openmp_absent.cpp)
weft_add_taskflow_source(taskflow_peers.cpp OTHERWISE taskflow_absent.cpp)
