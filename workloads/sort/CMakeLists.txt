weft_add_workload(
  EXPORTS sort sort_by_key sort_narrow
  SOURCES cpu_sort.cpp
  CUDA_SOURCES cuda_sort.cpp)
