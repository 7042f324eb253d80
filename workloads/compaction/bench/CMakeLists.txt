weft_add_benchmarks(compaction
  SOURCES compaction.cpp launches.cpp
  CUDA_SOURCES compaction_cuda.cpp device_problem.cu launches_cuda.cpp library_select.cu)
