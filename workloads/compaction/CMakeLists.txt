weft_add_workload(compaction
  SOURCES compaction.cpp cpu_select.cpp
  CUDA_SOURCES compaction_cuda.cpp cuda_select.cpp device_problem.cu library_select.cu)
