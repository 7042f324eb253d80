# weft::workloads::stencil is a function, so the namespace has another name.
weft_add_benchmarks(stencil_workload
  SOURCES command.cpp cpu_benchmark.cpp host_grids.cpp on_cpu.cpp on_ranks.cpp
  CUDA_SOURCES cuda_benchmark.cpp on_gpu.cpp)
