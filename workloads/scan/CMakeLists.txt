weft_add_workload(
  EXPORTS detail::launch_scan
  SOURCES cpu_scan.cpp
  CUDA_SOURCES cuda_scan.cpp)
