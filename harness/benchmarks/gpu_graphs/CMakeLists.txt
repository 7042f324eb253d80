weft_add_benchmarks(gpu_graphs
  SOURCES gpu_graphs.cpp
  CUDA_SOURCES cholesky.cpp graph_kernels.cu loop.cpp wide.cpp)
