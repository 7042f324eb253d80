# weft::workloads::stencil is a function, so the namespace has another name.
weft_add_workload(stencil_workload
  SOURCES command.cpp cpu_benchmark.cpp cpu_stencil.cpp host_grids.cpp on_ranks.cpp
  CUDA_SOURCES cuda_benchmark.cpp cuda_stencil.cpp)
