weft_add_workload(
  EXPORTS detail::launch_selection
  SOURCES cpu_select.cpp
  CUDA_SOURCES cuda_select.cpp)
